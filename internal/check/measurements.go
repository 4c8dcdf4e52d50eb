package check

import (
	"context"
	"fmt"

	"holdfast/internal/document"
	"holdfast/internal/draft"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "measurements",
		Summary: "The document has text, and its counts of words, sections, tables and marked gaps are within any limits.",
		Example: "measurements: {words: {max: 9000}, gaps: {max: 5}}",
		Shapes:  []any{measurementOptions{}},
		New:     newMeasurements,
	})
}

type measurementOptions struct {
	Words    *bounds `json:"words" doc:"Limits on the words. The default is at least one."`
	Sections *bounds `json:"sections" doc:"Limits on the headed sections."`
	Tables   *bounds `json:"tables" doc:"Limits on the tables."`
	Gaps     *bounds `json:"gaps" doc:"Limits on the marked gaps."`
}

var measuredNouns = []string{"word", "section", "table", "gap"}

func measured(m document.Measurements) map[string]float64 {
	return map[string]float64{"words": float64(m.Words), "sections": float64(m.Sections), "tables": float64(m.Tables), "gaps": float64(m.Gaps)}
}

// Measure counts what the delivered file holds, whatever the checks are. It is nil when there is none that reads in full.
func Measure(env *Env, s *Subject) map[string]float64 {
	if s.Sample.File == nil {
		return nil
	}
	gaps, err := gapsOf(env)
	if err != nil {
		return nil
	}
	delivered, err := documentOf(env, s)
	if err != nil || delivered.Unseen() > 0 {
		return nil
	}
	return measured(delivered.Measure(gaps))
}

func newMeasurements(value spec.Node, env *Env) (Checker, error) {
	options := measurementOptions{Words: &bounds{Min: new(1)}}
	if err := value.Decode(&options); err != nil {
		return nil, err
	}
	limits := []*bounds{options.Words, options.Sections, options.Tables, options.Gaps}
	for i, limit := range limits {
		if limit == nil {
			continue
		}
		if err := limit.validate(value.Get(measuredNouns[i] + "s")); err != nil {
			return nil, err
		}
	}
	return onDraft(env, spec.Node{}, func(_ context.Context, _ *Subject, d draft.Draft) record.Verdict {
		counts := measured(d.Measure(d.Gaps))
		var findings []record.Finding
		for i, noun := range measuredNouns {
			if count := int(counts[noun+"s"]); limits[i] != nil && !limits[i].hold(count) && d.Unseen() == 0 {
				findings = append(findings, record.Finding{Message: fmt.Sprintf("expected %s, got %d", limits[i].describe(noun), count)})
			}
		}
		verdict := faultless(findings, 1)
		verdict.Metrics = counts
		return verdict
	})
}
