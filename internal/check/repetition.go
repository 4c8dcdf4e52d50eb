package check

import (
	"context"
	"fmt"
	"math"
	"strings"

	"holdfast/internal/draft"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "repetition",
		Summary: "No point is made in more sections than a limit, or than a reference document makes any.",
		Example: "repetition: {max: 3}",
		Shapes:  []any{0, "", repetitionOptions{}},
		New:     newRepetition,
	})
}

type repetitionOptions struct {
	templated
	Max       spec.Node `json:"max" doc:"In how many sections, or what share of them, a point may be made. The default is 3, or a fifth if that is more."`
	Limit     spec.Node `json:"limit" doc:"Another name for max."`
	Reference spec.Node `json:"reference" doc:"A document that sets the limit: its most repeated point, scaled up for a longer draft."`
}

// repetitionLimit is the larger of a count and a share of the draft's sections.
type repetitionLimit struct {
	count int
	share spec.Share
}

func newRepetition(value spec.Node, env *Env) (Checker, error) {
	var options repetitionOptions
	if err := decodeEither(value, &options, &options.Max); err != nil {
		return nil, err
	}
	limit, err := options.limit(env)
	if err != nil {
		return nil, err
	}
	return onDraft(env, options.Template, func(_ context.Context, _ *Subject, d draft.Draft) record.Verdict {
		points, sections := d.Points()
		allowed := max(limit.count, int(math.Floor(float64(limit.share)*float64(sections)+1e-9)))
		var findings []record.Finding
		for _, point := range points {
			if len(point.Sentences) > allowed {
				findings = append(findings, d.Repeated(point, allowed, sections))
			}
		}
		verdict, most := faultless(findings, sections), mostRepeated(points)
		if verdict.Metrics = map[string]float64{"most_repeated": float64(most)}; len(findings) == 0 {
			verdict.Reason = fmt.Sprintf("no point is made in more than %d of %s", most, record.Count(sections, "section"))
		}
		return verdict
	})
}

func mostRepeated(points []*draft.Point) int {
	if len(points) == 0 {
		return 1
	}
	return len(points[0].Sentences)
}

func (o *repetitionOptions) limit(env *Env) (limit repetitionLimit, err error) {
	if o.Limit.Present() {
		o.Max = o.Limit
	}
	text := o.Max.Value.Text()
	if strings.Trim(text, "0123456789.%- ") != "" && !o.Reference.Present() {
		o.Reference, o.Max = o.Max, spec.Node{}
	}
	switch {
	case o.Reference.Present() && o.Max.Present():
		return limit, o.Max.Errorf("give max or reference, not both")
	case o.Reference.Present():
		doc, err := rubricDocument(env, o.Reference)
		if err != nil {
			return limit, err
		}
		points, sections := draft.Draft{Document: doc}.Points()
		if sections < 2 {
			return limit, o.Reference.Errorf("the reference needs at least two sections of prose, each under a heading")
		}
		return repetitionLimit{mostRepeated(points), spec.Share(mostRepeated(points)) / spec.Share(sections)}, nil
	case !o.Max.Present():
		return repetitionLimit{3, 0.2}, nil
	case strings.ContainsAny(text, ".%"):
		limit.count = 1
		err = o.Max.Decode(&limit.share)
	default:
		err = o.Max.Decode(&limit.count)
	}
	if err == nil && limit.count < 1 {
		err = o.Max.Errorf("a point must be allowed in at least 1 section")
	}
	return limit, err
}
