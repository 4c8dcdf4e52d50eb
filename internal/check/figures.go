package check

import (
	"context"
	"fmt"
	"regexp"
	"sync/atomic"

	"holdfast/internal/document"
	"holdfast/internal/figure"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "figures",
		Summary: "Every figure is in the evidence that its passage cites, or in any evidence or the input, or follows from figures that are.",
		Example: "figures",
		Shapes:  []any{figuresOptions{}},
		New:     newFigures,
	})
	registerSection(spec.Key{
		Name:    "citations",
		Summary: "Regular expressions for how a draft cites evidence, with the id as the first group. Every figure must then cite its source.",
		Shapes:  []any{"", []string{}},
	})
}

type figuresOptions struct {
	Citations spec.Node `json:"citations" doc:"Regular expressions for a citation, with the id as the first group, or true for the usual [id]. Every figure must then cite its source. The default is the suite's citations."`
	Gaps      spec.Node `json:"gaps" doc:"Regular expressions for a marked gap, whose figures are not checked. The default is the suite's gaps."`
}

// tracing is how one check traces figures. Checks with the same rules share the work on a sample.
type tracing struct {
	env   *Env
	rules figure.Rules
	key   string
}

func newTracing(env *Env, options figuresOptions) (tracing, error) {
	t := tracing{env: env, key: string(options.Citations.Value + " " + options.Gaps.Value)}
	citations := options.Citations
	if !citations.Present() {
		citations = env.Sections["citations"]
	}
	var err error
	if t.rules.MustCite = citations.Present() && citations.Value != "false"; t.rules.MustCite && citations.Value != "true" {
		if t.rules.Citations, err = citationPatterns(citations); err != nil {
			return t, err
		}
	}
	if !options.Gaps.Present() {
		t.rules.Gaps, err = gapsOf(env)
		return t, err
	}
	t.rules.Gaps, err = gapsOf(&Env{Sections: map[string]spec.Node{"gaps": options.Gaps}})
	return t, err
}

func citationPatterns(node spec.Node) ([]*regexp.Regexp, error) {
	var patterns []*regexp.Regexp
	for _, item := range node.Items() {
		pattern, err := regexp.Compile(item.Value.Text())
		if err != nil || !item.Value.IsString() || pattern.MatchString("") {
			return nil, item.Errorf(`citations takes regular expressions such as '\[(S\d+)\]', not %s`, shown(item.Value))
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

// evidenceOf indexes a sample's evidence. The last index is kept, since the samples of a suite often share one set.
func evidenceOf(env *Env, subject *Subject) *figure.Evidence {
	evidence, _ := Memo(subject, "indexed evidence", func() (*figure.Evidence, error) {
		var sources []figure.Source
		for _, read := range sourcesOf(env, subject) {
			source := figure.Source{ID: read.ID, Kind: read.Kind, SupersededBy: read.SupersededBy, Document: read.Document}
			if read.Text == "" && read.File == nil {
				source.Document = nil
			}
			sources = append(sources, source)
		}
		last, _ := Shared(env, "last indexed evidence", func() (*atomic.Pointer[figure.Evidence], error) {
			return new(atomic.Pointer[figure.Evidence]), nil
		})
		evidence := last.Load()
		if evidence == nil || !evidence.Holds(sources) {
			evidence = figure.NewEvidence(sources)
			last.Store(evidence)
		}
		return evidence, nil
	})
	return evidence
}

// trace traces the figures of what the check reads.
func (t tracing) trace(subject *Subject) (*figure.Tracing, *document.Document, error) {
	doc, err := documentOf(t.env, subject)
	if err != nil {
		return nil, nil, err
	}
	traced, err := Memo(subject, fmt.Sprintf("figures of %p under %s", doc, t.key), func() (*figure.Tracing, error) {
		return evidenceOf(t.env, subject).Trace(doc, inputOf(subject), t.rules), nil
	})
	return traced, doc, err
}

// inputOf reads what the user gave the system, or returns nil.
func inputOf(subject *Subject) *document.Document {
	text := subject.Case.Input.Text()
	for _, turn := range subject.Sample.Turns {
		text += "\n\n" + turn.Input.Text()
	}
	if text == "" {
		return nil
	}
	return document.FromText(text)
}

// tracesOf lists the figures of a sample's document as a bare `figures` sees them.
func tracesOf(env *Env, subject *Subject) ([]figure.Trace, error) {
	t, err := newTracing(env, figuresOptions{})
	if err != nil {
		return nil, err
	}
	traced, _, err := t.trace(subject)
	if err != nil {
		return nil, err
	}
	return traced.Traces(), nil
}

// decodeOptions reads a check's options, which may also be left out or written as true.
func decodeOptions(value spec.Node, options any) error {
	if value.Value == "true" {
		return nil
	}
	return value.Decode(options)
}

func newFigures(value spec.Node, env *Env) (Checker, error) {
	var options figuresOptions
	if err := decodeOptions(value, &options); err != nil {
		return nil, err
	}
	t, err := newTracing(env, options)
	return Func(func(_ context.Context, subject *Subject) record.Verdict {
		traced, doc, err := t.trace(subject)
		if err != nil {
			return undecided("%v", err)
		}
		traces := traced.Traces()
		audit := figure.Audit{Total: len(traces)}
		metrics := map[string]float64{"traced": 0, "derived": 0}
		for i := range traces {
			switch trace := &traces[i]; {
			case trace.Faulty():
				audit.Findings = append(audit.Findings, trace.Finding())
			case trace.Status == figure.Unchecked:
				audit.Unseen = append(audit.Unseen, trace.Message)
			default:
				metrics[string(trace.Status)]++
			}
		}
		metrics["faults"] = float64(len(audit.Findings))
		verdict := audited(audit, doc)
		verdict.Metrics, verdict.Detail = metrics, record.ValueOf(map[string]any{"figures": traces})
		return verdict
	}), err
}

// audited is the verdict on the figures or citations of a document. Parts of it that could not be read count as unseen.
func audited(audit figure.Audit, doc *document.Document) record.Verdict {
	verdict := record.Verdict{
		Status: record.Pass, Findings: audit.Findings, Seen: audit.Total - len(audit.Unseen), Total: audit.Total + doc.Unseen(),
	}
	switch {
	case len(audit.Findings) > 0:
		verdict.Status = record.Fail
	case len(audit.Unseen) > 0:
		verdict.Reason = audit.Unseen[0]
	case doc.Unseen() > 0:
		verdict.Reason = record.Count(doc.Unseen(), "part") + " of the document could not be read"
	}
	return verdict
}
