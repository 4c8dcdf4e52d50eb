package check

import (
	"context"
	"slices"

	"holdfast/internal/document"
	"holdfast/internal/draft"
	"holdfast/internal/judge"
	"holdfast/internal/ladder"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "coverage",
		Summary: "The template's questions are answered, no required section lacks real content, and no table is mostly empty.",
		Example: "coverage: {template: template.docx, max_unanswered: 20%}",
		Shapes:  []any{"", coverageOptions{}},
		New:     newCoverage,
	})
}

type coverageOptions struct {
	templated
	Questions     spec.Node  `json:"questions" doc:"Another name for template."`
	MaxUnanswered spec.Share `json:"max_unanswered" doc:"The share of questions that may be unanswered. The default is none."`
	By            string     `json:"by" doc:"What decides a question that has no rule: words or judge. The default is the judge, when the suite has one."`
	judgeChoice
}

func newCoverage(value spec.Node, env *Env) (Checker, error) {
	var options coverageOptions
	if err := decodeEither(value, &options, &options.Template); err != nil {
		return nil, err
	}
	if options.Questions.Present() {
		options.Template = options.Questions
	}
	examining, err := options.role(value, env)
	if err != nil {
		return nil, err
	}
	return onDraft(env, options.Template, func(ctx context.Context, s *Subject, d draft.Draft) record.Verdict {
		examiner := draft.Examiner{Applies: func(when string) (bool, error) {
			compiled, err := condition(env, when)
			if err != nil {
				return false, err
			}
			return compiled.holds(s)
		}}
		examiner.Sources = func() []*document.Document {
			grounds, _, _ := groundsOf(env, s)
			return grounds
		}
		var judged record.Verdict
		if examining != nil {
			examiner.Judge = func(open []draft.Open) { judgeAnswers(ctx, s, &judged, examining, open) }
		}
		verdict := coverageVerdict(d, d.Cover(examiner), float64(options.MaxUnanswered))
		verdict.Warning = judged.Warning
		return verdict
	})
}

// role is nil when words decide.
func (o *coverageOptions) role(value spec.Node, env *Env) (*role, error) {
	switch {
	case !slices.Contains([]string{"", "words", "rule", "judge"}, o.By):
		return nil, value.Get("by").Errorf("by is words or judge, not %q", o.By)
	case o.By != "judge" && (o.By != "" || o.Model == "" && !hasJudge(env)):
		return nil, nil
	}
	return newRole(env, o.judgeChoice, "", judge.Question{
		Statement: "The section answers the question.", Texts: []judge.Text{{Name: "section"}, {Name: "question"}}, QuoteFrom: []string{"section"},
		Choices: []judge.Choice{
			{Name: "answered", When: "the section gives the information that the question asks for"},
			{Name: "unanswered", When: "it does not, or only speaks around it", Fails: true, Unquoted: true},
		},
	})
}

func judgeAnswers(ctx context.Context, s *Subject, verdict *record.Verdict, examining *role, open []draft.Open) {
	shown := make([][]judge.Text, len(open))
	for i, question := range open {
		shown[i] = []judge.Text{{Name: "section", Body: question.Text}, {Name: "question", Body: question.Ask}}
	}
	for i, said := range examining.askEach(ctx, s, verdict, shown) {
		switch answer := open[i].Answer; {
		case said.err != nil:
			answer.Outcome, answer.Note = draft.Unknown, said.err.Error()
		case said.Fails:
			answer.Outcome, answer.Note = draft.Unanswered, said.Citations[0].Reason
		default:
			answer.Outcome, answer.Note = draft.Answered, said.Citations[0].Quote
		}
	}
}

func coverageVerdict(d draft.Draft, found *draft.Coverage, limit float64) record.Verdict {
	tally := ladder.Tally{
		Questions: len(found.Answers) - found.Count(draft.SetAside), Unanswered: found.Count(draft.Unanswered, draft.MarkedGap),
		Unknown: found.Count(draft.Unknown), Sections: len(found.EmptySections) + len(found.OpenSections), Undecided: found.Undecided,
		Tables: len(found.EmptyTables), Unseen: d.Unseen(), NoTemplate: d.Template == nil,
	}
	var first draft.Answer
	if at := slices.IndexFunc(found.Answers, func(a draft.Answer) bool { return a.Outcome == draft.Unknown }); at >= 0 {
		first = found.Answers[at]
		tally.Doubt = first.Note
	}
	empty := slices.Concat(found.EmptySections, found.EmptyTables)
	verdict := faultless(empty, tally.Questions-tally.Unknown)
	for _, answer := range found.Answers {
		if answer.Doubtful() {
			verdict.Seen++ // it counts against the limit, so the limit may still hold
		}
	}
	verdict.Total, verdict.Findings = tally.Questions, slices.Concat(empty, d.Unanswered(found))
	switch status, summary := tally.Within(limit); {
	case tally.Unseen > 0:
		verdict.Status, verdict.Reason = record.Unmeasured, record.Count(tally.Unseen, "part")+" of the document could not be read"
	case len(empty) > 0:
	case status == record.Unmeasured && tally.Unknown > 0, status == record.Pass && verdict.Seen < verdict.Total:
		verdict.Status, verdict.Reason = status, draft.Quoted(first.Ask)+" could not be measured: "+first.Note
	case tally.Questions == 0:
		verdict.Status, verdict.Reason = status, summary
	default:
		verdict.Status, verdict.Reason = status, "unanswered: "+summary
	}
	verdict.Facts, verdict.Detail, verdict.Metrics = record.ValueOf(tally), record.ValueOf(found), measured(d.Measure(d.Gaps))
	verdict.Metrics["empty_sections"], verdict.Metrics["empty_tables"] = float64(len(found.EmptySections)), float64(tally.Tables)
	if tally.Questions > 0 && tally.Unseen == 0 {
		answered := float64(found.Count(draft.Answered))
		verdict.Metrics["questions"], verdict.Metrics["answered"] = float64(tally.Questions), answered
		verdict.Metrics["unanswered"], verdict.Metrics["score"] = float64(tally.Unanswered), answered/float64(tally.Questions)
	}
	return verdict
}
