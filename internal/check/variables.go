package check

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"holdfast/internal/record"
)

// variableNames is what an expression or a script can see.
var variableNames = []string{
	"output", "text", "input", "expected", "relevant", "meta", "id", "bucket", "tags", "now", "evidence", "candidates", "stages",
	"turns", "calls", "tool_calls", "cost", "latency", "latency_ms",
}

// variable decodes a name for an expression. What is unknown is an error, so that no comparison with it can pass.
func (s *Subject) variable(name string) (any, error) {
	value := s.variableJSON(name)
	switch {
	case value == "" && name == "cost":
		return nil, errors.New(whyCostIsUnknown(s.Sample))
	case strings.HasSuffix(name, "calls") && !madeCalls(s.Sample):
		return nil, errors.New(noCallsRecorded)
	case value == "":
		return nil, fmt.Errorf("this sample has no %s", name)
	}
	return value.Any(), nil
}

func (s *Subject) variableJSON(name string) record.Value {
	switch name {
	case "output":
		return structured(s.Value)
	case "text":
		return record.String(s.Text())
	case "input":
		return structured(s.Case.Input)
	case "expected":
		return structured(s.Case.Expected)
	case "relevant":
		return cmp.Or(s.Case.Relevant, "[]")
	case "meta":
		return cmp.Or(s.Case.Meta, "{}")
	case "id":
		return record.String(s.Case.ID)
	case "bucket":
		return record.String(s.Case.Bucket)
	case "tags":
		return record.ValueOf(s.Case.Tags)
	case "evidence":
		return listIfKnown(s.Evidence())
	case "latency", "latency_ms":
		return numberIfKnown(s.LatencyMS())
	}
	return sampleVariable(s.Sample, name)
}

func sampleVariable(sample *record.Sample, name string) record.Value {
	switch name {
	case "now":
		if sample.Now != "" {
			return record.String(sample.Now)
		}
	case "candidates":
		return listIfKnown(sample.Candidates)
	case "stages":
		return record.ValueOf(sample.Stages)
	case "turns":
		return record.ValueOf(sample.Turns)
	case "calls":
		return record.ValueOf(callViews(sample))
	case "tool_calls":
		uses := toolUses(sample)
		for i := range uses {
			uses[i].Arguments = structured(uses[i].Arguments)
		}
		return record.ValueOf(uses)
	case "cost":
		return numberIfKnown(roundedCost(sample))
	}
	return ""
}

// structured parses a string that holds a JSON object or list. Any other string stays text.
func structured(value record.Value) record.Value {
	if value.IsString() && strings.ContainsAny(string(value), "{[") {
		if parsed := value.Parsed(); parsed.IsObject() || parsed.IsList() {
			return parsed
		}
	}
	return value
}

func listIfKnown[T any](list []T) record.Value {
	if list == nil {
		return ""
	}
	return record.ValueOf(list)
}

func numberIfKnown(number *float64) record.Value {
	if number == nil {
		return ""
	}
	return record.ValueOf(*number)
}

// callView is a call with every key present, and without the timings, which replay cannot repeat.
type callView struct {
	Kind      string           `json:"kind"`
	Provider  string           `json:"provider"`
	Model     string           `json:"model"`
	Tool      string           `json:"tool"`
	Turn      int              `json:"turn"`
	Request   record.Value     `json:"request"`
	Status    int              `json:"status"`
	Text      string           `json:"text"`
	ToolCalls []record.ToolUse `json:"tool_calls"`
	Usage     *record.Usage    `json:"usage"`
	Cost      *float64         `json:"cost"`
	Error     string           `json:"error"`
}

func callViews(sample *record.Sample) []callView {
	var views []callView
	for call := range ownCalls(sample) {
		views = append(views, callView{
			call.Kind, call.Provider, call.Model, call.Tool, call.Turn, call.Request, call.Status, call.Text,
			call.ToolCalls, call.Usage, call.Cost, call.Error,
		})
	}
	return views
}
