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
			if read.File == nil && read.Text == "" {
				source.Document = nil // it is only an id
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

// trace traces the figures of the document that the check reads.
func (t tracing) trace(subject *Subject, doc *document.Document) *figure.Tracing {
	traced, _ := Memo(subject, fmt.Sprintf("figures of %p under %s", doc, t.key), func() (*figure.Tracing, error) {
		return evidenceOf(t.env, subject).Trace(doc, inputOf(subject), t.rules), nil
	})
	return traced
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
	input, _ := Memo(subject, "input", func() (*document.Document, error) { return document.FromText(text), nil })
	return input
}

// decodeTracing reads a check's options, which may also be left out or written as true.
func decodeTracing(value spec.Node, env *Env) (tracing, error) {
	var options figuresOptions
	if value.Value != "true" {
		if err := value.Decode(&options); err != nil {
			return tracing{}, err
		}
	}
	return newTracing(env, options)
}

func newFigures(value spec.Node, env *Env) (Checker, error) {
	t, err := decodeTracing(value, env)
	return t.auditing(func(subject *Subject, doc *document.Document) figure.Audit {
		return t.trace(subject, doc).Figures()
	}), err
}

// auditing makes a check of an audit. The parts of the document that could not be read count as unseen.
func (t tracing) auditing(examine func(*Subject, *document.Document) figure.Audit) Checker {
	return Func(func(_ context.Context, subject *Subject) record.Verdict {
		defer takeCore(t.env, subject)()
		doc, err := documentOf(t.env, subject)
		if err != nil {
			return undecided("%v", err)
		}
		audit := examine(subject, doc)
		verdict := record.Verdict{
			Status: record.Pass, Findings: audit.Findings, Metrics: audit.Metrics,
			Seen: audit.Total - len(audit.Unseen), Total: audit.Total + doc.Unseen(),
		}
		if audit.Traces != nil {
			verdict.Detail = record.ValueOf(map[string]any{"figures": audit.Traces})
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
	})
}
