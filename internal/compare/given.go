package compare

import (
	"slices"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// GivenChanges counts the cases in which the model was given something else than on the other side.
type GivenChanges struct {
	observed int // cases with a request or evidence
	any      bool
	cases    map[string]int    // by kind of difference
	first    map[string]string // the first such case
}

// Add takes in a sample of one case from each side. steady removes what differs between identical requests, such as times.
func (c *GivenChanges) Add(before, after *record.Sample, steady func(*record.Call) record.Value) {
	a, b := givenTo(before, steady), givenTo(after, steady)
	if len(a.Requests)+len(b.Requests) == 0 && a.Evidence+b.Evidence == "" {
		return
	}
	if c.observed++; c.cases == nil {
		c.cases, c.first = map[string]int{}, map[string]string{}
	}
	kinds := changedKinds(a, b)
	c.any = c.any || len(kinds) > 0 || (len(a.Requests) == 0) != (len(b.Requests) == 0)
	for _, kind := range kinds {
		if c.cases[kind]++; c.cases[kind] == 1 {
			c.first[kind] = after.Case
		}
	}
}

// given is what the model was given in one sample.
type given struct {
	Requests []request // in the order that they were made
	Evidence string    // empty when the target reported none
	Tools    string    // what the recorded tools answered
}

// request is one model request, split by what a change to it would be called.
type request struct {
	Prompt, Model, Settings string
	Reply                   string // empty when it asked for a tool, whose answer may be unseen
}

// promptKeys are the parts of a request, in every provider's format, that the model reads.
var promptKeys = []string{
	"messages", "input", "instructions", "system", "prompt", "contents", "content", "systemInstruction", "system_instruction",
	"tools", "toolConfig", "functions", "requests", "texts",
}

func givenTo(sample *record.Sample, steady func(*record.Call) record.Value) (g given) {
	for _, call := range sample.ModelCalls() {
		asked, body := request{Model: call.Path}, spec.Node{Value: steady(call)}
		if sample.Now != "" { // each run has its own clock
			body.Value = record.Value(strings.ReplaceAll(string(body.Value), sample.Now, ""))
		}
		prompt, settings := []byte(body.Value), []byte(nil)
		if body.Value.IsObject() {
			prompt = nil
		}
		for _, member := range body.Members() {
			switch {
			case member.Key == "model":
				asked.Model = member.Value.Text()
			case slices.Contains(promptKeys, member.Key):
				prompt = append(append(prompt, member.Key...), member.Value...)
			default:
				settings = append(append(settings, member.Key...), member.Value...)
			}
		}
		asked.Prompt, asked.Settings = string(prompt), string(settings)
		if len(call.ToolCalls) == 0 {
			asked.Reply = call.Text
		}
		g.Requests = append(g.Requests, asked)
	}
	for _, call := range sample.Calls {
		if call.Kind == record.ToolCall {
			g.Tools = record.Hash([]byte(g.Tools + call.Response))
		}
	}
	if sample.Evidence != nil {
		items := slices.Clone(sample.Evidence)
		for i := range items {
			items[i].Score = nil // the model never sees it
		}
		g.Evidence = record.Hash([]byte(record.ValueOf(items)))
	}
	return g
}

// sameFirst reports whether one part of the first request is unchanged, and of each later one for as long as both sides
// got the same answers: after that, noise can change a request. Calls made at the same time arrive in any order, so it
// is enough for each side's request to be among the other's.
func sameFirst(a, b given, part func(request) string) bool {
	at := 0
	for a.Tools == b.Tools && at+1 < min(len(a.Requests), len(b.Requests)) && a.Requests[at] == b.Requests[at] && a.Requests[at].Reply != "" {
		at++
	}
	among := func(first request, others []request) bool {
		return slices.ContainsFunc(others, func(other request) bool { return part(other) == part(first) })
	}
	return among(a.Requests[at], b.Requests) && among(b.Requests[at], a.Requests)
}

func changedKinds(a, b given) []string {
	var kinds []string
	if a.Evidence != b.Evidence {
		kinds = append(kinds, Evidence)
	}
	if len(a.Requests) == 0 || len(b.Requests) == 0 {
		return kinds
	}
	// Other evidence makes another prompt, which is no second change.
	if a.Evidence == b.Evidence && !sameFirst(a, b, func(r request) string { return r.Prompt }) {
		kinds = append(kinds, Prompt)
	}
	if !sameFirst(a, b, func(r request) string { return r.Model }) {
		kinds = append(kinds, Model)
	}
	if !sameFirst(a, b, func(r request) string { return r.Settings }) {
		kinds = append(kinds, Settings)
	}
	return kinds
}
