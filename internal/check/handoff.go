package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/draft"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "handoff",
		Summary: "Each stage received all that the one before it reported, and the passages that it wrote reached the document.",
		Example: "handoff: {delivers: [rewrite], min_used: 50%}",
		Shapes:  []any{handoffOptions{}},
		New:     newHandoff,
	})
}

type handoffOptions struct {
	Delivers []string   `json:"delivers" doc:"The stages whose passages must reach the document. The default is every stage that gives passages."`
	MinUsed  spec.Share `json:"min_used" doc:"The share of what a stage received that it must use. The default is none."`
}

// StageFlow is one stage's line in a handoff verdict's Detail. A count that the stage did not give is nil.
type StageFlow struct {
	Stage     string   `json:"stage"`
	Received  *float64 `json:"received"`
	Used      *float64 `json:"used"`
	Reported  *float64 `json:"reported"`
	Passages  int      `json:"passages"`
	Delivered int      `json:"delivered"`
	Revised   int      `json:"revised"` // a later stage wrote them again, and answers for them
}

func newHandoff(value spec.Node, env *Env) (Checker, error) {
	var options handoffOptions
	if err := value.Decode(&options); err != nil {
		return nil, err
	}
	return onDraft(env, spec.Node{}, func(_ context.Context, s *Subject, d draft.Draft) record.Verdict {
		stages := s.Sample.Stages
		if len(stages) == 0 {
			return undecided("the sample has no stages: name them with `fields: {stages: …}`, or write stages.jsonl in HOLDFAST_OUT")
		}
		for _, name := range options.Delivers {
			if !slices.ContainsFunc(stages, func(stage record.Stage) bool { return stage.Name == name && len(stage.Passages) > 0 }) {
				return undecided("no stage named %q gave passages", name)
			}
		}
		h := handoff{handoffOptions: options, stages: stages, doc: d.Document}
		return h.verdict()
	})
}

type handoff struct {
	handoffOptions
	stages []record.Stage
	doc    *document.Document

	findings []record.Finding
	compared int
}

func (h *handoff) verdict() record.Verdict {
	rows := make([]StageFlow, len(h.stages))
	for i, stage := range h.stages {
		rows[i] = StageFlow{Stage: stage.Name, Received: amountOf(stage.Received), Used: amountOf(stage.Used), Reported: amountOf(stage.Reported)}
		if i > 0 {
			before := h.stages[i-1]
			h.compare(stage, before.Reported, stage.Received, 1, "received", "that "+draft.Quoted(before.Name)+" reported")
		}
		h.compare(stage, stage.Received, stage.Used, float64(h.MinUsed), "used", "that it received")
	}
	summaries, due, delivered := h.deliver(rows)
	if h.compared == 0 {
		return undecided("no stage gave passages, or an amount that another could be held against")
	}
	verdict := faultless(h.findings, h.compared)
	if len(h.findings) == 0 {
		verdict.Reason = strings.Join(summaries, "; ")
	}
	verdict.Metrics = map[string]float64{"passages": float64(due), "delivered": float64(delivered), "missing": float64(due - delivered)}
	verdict.Detail = record.ValueOf(map[string]any{"stages": rows})
	return verdict
}

// deliver looks in the document for each stage's passages.
func (h *handoff) deliver(rows []StageFlow) (summaries []string, due, delivered int) {
	if !slices.ContainsFunc(h.stages, func(stage record.Stage) bool { return len(stage.Passages) > 0 }) {
		return nil, 0, 0
	}
	file, earlier, revised := draft.Delivered(h.doc), &draft.Texts{}, h.revised()
	for i, stage := range h.stages {
		row, lost := &rows[i], ""
		for j, passage := range stage.Passages {
			switch row.Passages++; {
			case revised[i][j]:
				row.Revised++
			case file.Holds(passage, earlier):
				row.Delivered++
			case lost == "":
				lost = draft.Middle(passage)
			}
		}
		for _, passage := range stage.Passages {
			earlier.Add(passage)
		}
		owed := row.Passages - row.Revised
		if owed == 0 || len(h.Delivers) > 0 && !slices.Contains(h.Delivers, stage.Name) {
			continue
		}
		h.compared, due, delivered = h.compared+owed, due+owed, delivered+row.Delivered
		summary := fmt.Sprintf("%s: %d of %d delivered", stage.Name, row.Delivered, owed)
		if summaries = append(summaries, summary); row.Delivered < owed && h.doc.Unseen() == 0 {
			h.fault(stage, "%s; the document lacks passages such as %s", summary, draft.Quoted(lost))
		}
	}
	return summaries, due, delivered
}

// revised marks each passage that a later stage wrote again. Passing a text on, or going back to an earlier one, is no
// revision: that is how a rewrite gets lost.
func (h *handoff) revised() [][]bool {
	author := map[string]int{} // the first stage to give a wording
	for i, stage := range slices.Backward(h.stages) {
		for _, passage := range stage.Passages {
			author[document.Wording(passage)] = i
		}
	}
	marks, later := make([][]bool, len(h.stages)), &draft.Texts{}
	for i, stage := range slices.Backward(h.stages) {
		for _, passage := range stage.Passages {
			marks[i] = append(marks[i], later.Revises(passage))
		}
		for _, passage := range stage.Passages {
			if author[document.Wording(passage)] == i {
				later.Add(passage)
			}
		}
	}
	return marks
}

func (h *handoff) fault(stage record.Stage, format string, args ...any) {
	h.findings = append(h.findings, record.Finding{Message: fmt.Sprintf(format, args...), Place: "stage " + draft.Quoted(stage.Name)})
}
