package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Difference is one thing that differs between the sides.
type Difference struct {
	Kind   string `json:"kind"`
	Detail string `json:"detail"`
}

// The kinds of difference.
const (
	Code     = "code"
	Prompt   = "prompt"
	Model    = "model"
	Evidence = "evidence"
	Settings = "settings"
)

// Kinds lists the kinds of difference.
func Kinds() []string { return []string{Code, Prompt, Model, Evidence, Settings} }

type differences struct {
	details map[string]string
	reached bool // something that the model was given differs
}

// note keeps the first detail of each kind, so the most telling comparisons come first.
func (d *differences) note(kind, format string, args ...any) {
	if d.details[kind] == "" {
		d.details[kind] = fmt.Sprintf(format, args...)
	}
}

func (r *Result) explain(pair *Pair) {
	a, b := r.A.Run, r.B.Run
	if a == nil || b == nil {
		return
	}
	d := differences{details: map[string]string{}}
	d.compareModels(modelsOf(pair.A), modelsOf(pair.B))
	d.compareRuns(a, b)
	d.compareGiven(&r.B.Given)
	if a.Settings != b.Settings && len(d.details) == 0 {
		d.note(Settings, "the suite's settings differ")
	}
	for _, kind := range Kinds() {
		if detail := d.details[kind]; detail != "" {
			r.Differs, r.Differences = append(r.Differs, kind), append(r.Differences, Difference{kind, detail})
		}
	}
	r.GivenDiffers, r.DidNothing = d.reached, len(r.Differs) > 0 && r.B.Given.observed > 0 && !d.reached
	switch {
	case r.DidNothing && r.Verdict == WithinNoise:
		r.Warnf("the change did nothing: the %s changed, but the first requests and the retrieved evidence are identical", strings.Join(r.Differs, " and "))
	case r.DidNothing:
		r.Warnf("the change did nothing to the first requests or the retrieved evidence, which are identical: any move comes from a later step, or from noise")
	case len(r.Differs) > 1:
		r.Warnf("more than one thing differs (%s), so a move cannot be put down to any one of them", strings.Join(r.Differs, ", "))
	}
}

func modelsOf(frame *metric.Frame) []string {
	models := map[string]bool{}
	for _, samples := range frame.Samples {
		for _, score := range samples {
			for _, model := range score.Models {
				models[model] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(models))
}

func (d *differences) compareModels(a, b []string) {
	if len(a) > 0 && len(b) > 0 && !slices.Equal(a, b) {
		d.reached = true
		d.note(Model, "%s → %s", ListOf(a, 3), ListOf(b, 3))
	}
}

func (d *differences) compareRuns(a, b *record.Run) {
	if a.Code.Hash != b.Code.Hash && a.Code.Hash != "" && b.Code.Hash != "" {
		if from, to := codeName(a.Code), codeName(b.Code); from != to {
			d.note(Code, "%s → %s", from, to)
		}
		d.note(Code, "the working files differ")
	}
	if record.ValueOf(a.Evidence) != record.ValueOf(b.Evidence) {
		d.note(Evidence, "the files that the system could search differ")
	}
	if a.Settings == b.Settings || a.Config == "" || b.Config == "" { // a baseline keeps only the hash
		return
	}
	changed := map[string][]string{}
	for _, key := range []string{"target", "fields", "env", "tools"} {
		changedLeaves(key, spec.Node{Value: a.Config}.Get(key), spec.Node{Value: b.Config}.Get(key), func(path, detail string) {
			kind := cmp.Or(map[string]string{"target.prompt": Prompt, "target.model": Model}[path], Settings)
			changed[kind] = append(changed[kind], detail)
		})
	}
	for kind, details := range changed {
		d.note(kind, "%s", ListOf(details, 3))
	}
}

func codeName(code record.Code) string {
	name := code.Commit[:min(len(code.Commit), 8)]
	if name != "" && code.Dirty {
		return name + " with edits"
	}
	return cmp.Or(name, "uncommitted")
}

func changedLeaves(path string, a, b spec.Node, visit func(path, detail string)) {
	if a.Value.Canonical() == b.Value.Canonical() {
		return
	}
	isMap := func(n spec.Node) bool { return n.Value.IsObject() || !n.Present() }
	if !isMap(a) || !isMap(b) || path == "target.prompt" {
		visit(path, path+": "+fromTo(cmp.Or(a.Value.Text(), "unset"), cmp.Or(b.Value.Text(), "unset")))
		return
	}
	keys := map[string]bool{}
	for _, member := range slices.Concat(a.Members(), b.Members()) {
		keys[member.Key] = true
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		changedLeaves(path+"."+key, a.Get(key), b.Get(key), visit)
	}
}

// fromTo writes two values briefly, starting long ones at the word in which they part.
func fromTo(a, b string) string {
	const width = 32
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if start := strings.LastIndexAny(a[:shared], " \n/") + 1; start > 0 && max(len(a), len(b)) > width {
		a, b = "…"+a[start:], "…"+b[start:]
	}
	return record.Clip(a, width) + " → " + record.Clip(b, width)
}

func (d *differences) compareGiven(given *GivenChanges) {
	parts := map[string]string{
		Prompt: "a request's text", Model: "the model asked for", Settings: "a request's settings", Evidence: "what was retrieved",
	}
	d.reached = d.reached || given.any
	for kind, first := range given.first {
		d.note(kind, "%s differs in %d of %s, such as %s", parts[kind], given.cases[kind], record.Count(given.observed, "case"), first)
	}
}

// ListOf joins the first few items, and counts the rest.
func ListOf(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
