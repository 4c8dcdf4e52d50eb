package target

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/suite"
	"holdfast/internal/table"
)

type fieldsSpec struct {
	Output     spec.Node `json:"output" doc:"A JSONPath to the output. By default, all that was returned."`
	Evidence   spec.Node `json:"evidence" doc:"A JSONPath to the evidence, or {tool: NAME, at: PATH} to read it from that tool's recorded results."`
	Candidates spec.Node `json:"candidates" doc:"A JSONPath to the shortlist, {tool: NAME, at: PATH}, or offered_tools for the tools offered to the model."`
	Stages     spec.Node `json:"stages" doc:"A JSONPath to the list of stages."`
	File       spec.Node `json:"file" doc:"A JSONPath to the path of the delivered document."`
}

// Fields says where the parts of a sample are in what a target returned.
type Fields struct {
	output, evidence, candidates, stages, file *path
	evidenceCalls, candidateCalls              callSource

	given bool // the user wrote some
}

type keeper = func(path string) (*record.File, error)

// NewFields reads a suite's `fields`.
func NewFields(node spec.Node) (*Fields, error) {
	var written fieldsSpec
	if err := node.Decode(&written); err != nil {
		return nil, err
	}
	fields := &Fields{given: len(node.Members()) > 0}
	var faults []error
	read := func(node spec.Node, into **path, calls *callSource) {
		var err error
		if calls != nil && (node.Value.IsObject() || node.Value.Text() == offeredTools) {
			*calls, err = parseCallSource(node)
		} else {
			*into, err = parseOptionalPath(node)
		}
		faults = append(faults, err)
	}
	read(written.Output, &fields.output, nil)
	read(written.Evidence, &fields.evidence, &fields.evidenceCalls)
	read(written.Candidates, &fields.candidates, &fields.candidateCalls)
	read(written.Stages, &fields.stages, nil)
	read(written.File, &fields.file, nil)
	return fields, errors.Join(faults...)
}

// forRows makes each path that was not given default to the column of its name.
func (f *Fields) forRows() *Fields {
	return &Fields{
		output: cmp.Or(f.output, keyPath("output")), evidence: cmp.Or(f.evidence, keyPath("evidence")),
		candidates: cmp.Or(f.candidates, keyPath("candidates")), stages: cmp.Or(f.stages, keyPath("stages")),
		file: cmp.Or(f.file, keyPath("file")), given: f.given,
	}
}

// Reapply returns the same sample, read with these fields. It uses only files that the sample already holds.
func (f *Fields) Reapply(sample *record.Sample) *record.Sample {
	if sample.State != record.Done {
		return sample
	}
	again, returned := *sample, &document{value: cmp.Or(sample.Returned, sample.Output)}
	if stored := sample.Now == ""; stored {
		if f = f.forRows(); sample.Returned == "" {
			returned.value = spec.Object([]spec.Member{member("output", sample.Output)})
		}
	}
	err := f.read(&again, returned, func(path string) (*record.File, error) {
		for _, file := range sample.Blobs() {
			if strings.HasSuffix("/"+filepath.ToSlash(path), "/"+file.Name) {
				return &file, nil
			}
		}
		return nil, fmt.Errorf("the file %q was not kept with the sample", path)
	})
	if err != nil {
		again.State, again.Error = record.Crashed, err.Error()
	}
	return &again
}

func (f *Fields) apply(sample *record.Sample, returned record.Value, keep keeper) error {
	return f.read(sample, &document{value: returned}, keep)
}

func (f *Fields) read(sample *record.Sample, returned *document, keep keeper) (err error) {
	if f.given {
		sample.Returned = returned.value
	}
	if file := optional(f.file, returned); file != "" {
		if sample.File, err = keep(file.Text()); err != nil {
			return err
		}
	}
	if sample.Output, err = f.outputOf(returned); err != nil && sample.File == nil {
		return err
	}
	if items := cmp.Or(optional(f.evidence, returned), f.evidenceCalls.read(sample.Calls)); items != "" {
		if sample.Evidence, err = suite.Evidence(spec.Node{Value: table.Structured(items)}, keep); err != nil {
			return err
		}
	}
	if items := cmp.Or(optional(f.candidates, returned), f.candidateCalls.read(sample.Calls)); items != "" {
		if sample.Candidates, err = namesIn(items); err != nil {
			return fmt.Errorf("candidates: %w", err)
		}
	}
	if items := optional(f.stages, returned); items != "" {
		if sample.Stages, err = stagesOf(items); err != nil {
			return fmt.Errorf("stages: %w", err)
		}
	}
	return nil
}

func (f *Fields) outputOf(returned *document) (record.Value, error) {
	if f.output == nil {
		return returned.value, nil
	}
	if output := f.output.pick(returned); output != "" {
		return output, nil
	}
	return "", fmt.Errorf("no output at %s in %s", f.output.source, cmp.Or(record.Clip(returned.value.Text(), 200), "an empty reply"))
}

// optional picks a part that may be left out, be null, or be a cell that says it has no value.
func optional(at *path, returned *document) record.Value {
	if at == nil {
		return ""
	}
	if value := at.pick(returned); !saysNothing(value) {
		return value
	}
	return ""
}

func saysNothing(value record.Value) bool {
	return table.Blank(value) || value.IsString() && len(value) < 16 && table.Unknown(value.Text())
}

// namesIn reads a list of names, or of objects that have a name or an id.
func namesIn(items record.Value) ([]string, error) {
	names := []string{}
	if items = suite.ListCell(items); items.Decode(&names) == nil {
		return names, nil
	}
	names = names[:0]
	for _, item := range (spec.Node{Value: items}).Items() {
		name := item.Value
		if name.IsObject() {
			name = cmp.Or(item.Get("id").Value, item.Get("name").Value)
		}
		if name.IsNull() || name.IsList() || name.IsObject() {
			return nil, fmt.Errorf("expected a name, or an object with an id or a name, not %s", record.Clip(string(item.Value), 60))
		}
		names = append(names, name.Text())
	}
	return names, nil
}

func stagesOf(items record.Value) ([]record.Stage, error) {
	var stages []record.Stage
	for _, item := range (spec.Node{Value: table.Structured(items)}).Items() {
		stage := record.Stage{
			Name: item.Get("name").Value.Text(), Reported: item.Get("reported").Value,
			Received: item.Get("received").Value, Used: item.Get("used").Value,
		}
		if !item.Get("name").Present() {
			return nil, fmt.Errorf("a stage needs a name: %s", record.Clip(string(item.Value), 60))
		}
		for _, passage := range item.Get("passages").Items() {
			stage.Passages = append(stage.Passages, cmp.Or(passage.Get("text").Value, passage.Value).Text())
		}
		stages = append(stages, stage)
	}
	return stages, nil
}
