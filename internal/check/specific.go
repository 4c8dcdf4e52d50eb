package check

import (
	"context"
	"fmt"

	"holdfast/internal/draft"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "specific",
		Summary: "Enough of the paragraphs hold a figure, or names and phrases from the evidence or the input.",
		Example: "specific: {min: 70%}",
		Shapes:  []any{spec.Share(0), specificOptions{}},
		New:     newSpecific,
	})
}

type specificOptions struct {
	templated
	Min spec.Share `json:"min" doc:"The share of paragraphs that must be specific. The default is half."`
}

func newSpecific(value spec.Node, env *Env) (Checker, error) {
	options := specificOptions{Min: 0.5}
	if err := decodeEither(value, &options, &options.Min); err != nil {
		return nil, err
	}
	if options.Min == 0 || options.Min > 1 {
		return nil, value.Errorf("specific needs a share above 0 and up to 100%%")
	}
	return onDraft(env, options.Template, func(_ context.Context, s *Subject, d draft.Draft) record.Verdict {
		grounds, _, unread := groundsOf(env, s)
		if len(grounds) == 0 {
			return undecided("there is no evidence and no input to say what the document should be about")
		}
		found := d.Specific(grounds)
		specific := found.Paragraphs - len(found.Generic)
		verdict := record.Verdict{
			Status: record.Pass, Seen: found.Paragraphs, Total: found.Paragraphs,
			Reason:  fmt.Sprintf("%d of %s specific", specific, record.Count(found.Paragraphs, "paragraph")),
			Metrics: map[string]float64{"score": float64(specific) / float64(found.Paragraphs)},
		}
		const rounding = 1e-9
		switch {
		case specific > 0 && float64(specific)+rounding >= float64(options.Min)*float64(found.Paragraphs):
		case len(unread) > 0:
			verdict.Status, verdict.Reason = record.Unmeasured, verdict.Reason+", but "+unread[0]
		case found.Paragraphs == 0 && d.Unseen() > 0:
			verdict.Status, verdict.Reason = record.Unmeasured, "no text could be read"
		case found.Paragraphs == 0:
			verdict.Status, verdict.Reason = record.Fail, "it has no prose of its own"
		case found.Foreign:
			verdict.Status, verdict.Findings, verdict.Reason = record.Fail, found.Generic, "none of its names or numbers is in the evidence or the input"
		default:
			verdict.Status, verdict.Findings, verdict.Reason = record.Fail, found.Generic, "only "+verdict.Reason
		}
		return verdict
	})
}
