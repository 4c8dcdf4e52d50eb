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

// Version is what one side ran.
type Version struct {
	Run   *record.Run
	Given map[string]Given // by case
}

// Given is what the model was given in one sample, as hashes.
type Given struct {
	Requests []Request // in the order that they were made
	Evidence string    // empty when the target reported none
	Tools    string    // what the recorded tools answered
}

// Request is one model request, split by what a change to it would be called.
type Request struct {
	Prompt, Model, Settings string
	Reply                   string // empty when it asked for a tool, whose answer may be unseen
}

// promptKeys are the parts of a request, in every provider's format, that the model reads.
var promptKeys = []string{
	"messages", "input", "instructions", "system", "prompt", "contents", "content", "systemInstruction", "system_instruction",
	"tools", "toolConfig", "functions", "requests", "texts",
}

// GivenTo summarises a sample. Steady removes what differs between identical requests, such as timestamps.
func GivenTo(sample *record.Sample, steady func(*record.Call) record.Value) Given {
	var given Given
	for _, call := range sample.ModelCalls() {
		request, body := Request{Model: call.Path}, spec.Node{Value: steady(call)}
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
				request.Model = member.Value.Text()
			case slices.Contains(promptKeys, member.Key):
				prompt = append(append(prompt, member.Key...), member.Value...)
			default:
				settings = append(append(settings, member.Key...), member.Value...)
			}
		}
		request.Prompt, request.Settings = record.Hash(prompt), string(settings)
		if len(call.ToolCalls) == 0 && call.Text != "" {
			request.Reply = record.Hash([]byte(call.Text))
		}
		given.Requests = append(given.Requests, request)
	}
	for _, call := range sample.Calls {
		if call.Kind == record.ToolCall {
			given.Tools = record.Hash([]byte(given.Tools + call.Response))
		}
	}
	if sample.Evidence != nil {
		items := slices.Clone(sample.Evidence)
		for i := range items {
			items[i].Score = nil // the model never sees it
		}
		given.Evidence = record.Hash([]byte(record.ValueOf(items)))
	}
	return given
}

// sameFirst reports whether one part of the first request is unchanged, and of each later one for as long as both sides
// got the same answers: after that, noise can change a request. Calls made at the same time arrive in any order, so it
// is enough for each side's request to be among the other's.
func sameFirst(a, b Given, part func(Request) string) bool {
	at := 0
	for a.Tools == b.Tools && at+1 < min(len(a.Requests), len(b.Requests)) && a.Requests[at] == b.Requests[at] && a.Requests[at].Reply != "" {
		at++
	}
	among := func(first Request, others []Request) bool {
		return slices.ContainsFunc(others, func(other Request) bool { return part(other) == part(first) })
	}
	return among(a.Requests[at], b.Requests) && among(b.Requests[at], a.Requests)
}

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
	details  map[string]string
	observed int  // cases with a request or evidence on both sides
	reached  bool // something that the model was given differs
}

// note keeps the first detail of each kind, so the most telling comparisons come first.
func (d *differences) note(kind, format string, args ...any) {
	if d.details[kind] == "" {
		d.details[kind] = fmt.Sprintf(format, args...)
	}
}

func (r *Result) explain(pair *Pair) {
	a, b := r.A.Version, r.B.Version
	if a.Run == nil || b.Run == nil {
		return
	}
	d := differences{details: map[string]string{}}
	d.compareModels(modelsOf(pair.A), modelsOf(pair.B))
	d.compareRuns(a.Run, b.Run)
	d.compareGiven(pair.B.Cases, a.Given, b.Given)
	if a.Run.Settings != b.Run.Settings && len(d.details) == 0 {
		d.note(Settings, "the suite's settings differ")
	}
	for _, kind := range Kinds() {
		if detail := d.details[kind]; detail != "" {
			r.Differs, r.Differences = append(r.Differs, kind), append(r.Differences, Difference{kind, detail})
		}
	}
	r.GivenDiffers, r.DidNothing = d.reached, len(r.Differs) > 0 && d.observed > 0 && !d.reached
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

func (d *differences) compareGiven(cases []*record.Case, before, after map[string]Given) {
	changed := map[string][]string{}
	for _, c := range cases {
		a, inA := before[c.ID]
		b, inB := after[c.ID]
		if !inA || !inB || len(a.Requests)+len(b.Requests) == 0 && a.Evidence+b.Evidence == "" {
			continue
		}
		d.observed++
		for _, kind := range changedKinds(a, b) {
			d.reached, changed[kind] = true, append(changed[kind], c.ID)
		}
		d.reached = d.reached || (len(a.Requests) == 0) != (len(b.Requests) == 0)
	}
	parts := map[string]string{
		Prompt: "a request's text", Model: "the model asked for", Settings: "a request's settings", Evidence: "what was retrieved",
	}
	for kind, ids := range changed {
		d.note(kind, "%s differs in %d of %s, such as %s", parts[kind], len(ids), record.Count(d.observed, "case"), ids[0])
	}
}

func changedKinds(a, b Given) []string {
	var kinds []string
	if a.Evidence != b.Evidence {
		kinds = append(kinds, Evidence)
	}
	if len(a.Requests) == 0 || len(b.Requests) == 0 {
		return kinds
	}
	// Other evidence makes another prompt, which is no second change.
	if a.Evidence == b.Evidence && !sameFirst(a, b, func(r Request) string { return r.Prompt }) {
		kinds = append(kinds, Prompt)
	}
	if !sameFirst(a, b, func(r Request) string { return r.Model }) {
		kinds = append(kinds, Model)
	}
	if !sameFirst(a, b, func(r Request) string { return r.Settings }) {
		kinds = append(kinds, Settings)
	}
	return kinds
}

// ListOf joins the first few items, and counts the rest.
func ListOf(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
