package web

import (
	"net/http"
	"slices"

	"holdfast/internal/engine"
	"holdfast/internal/ladder"
)

type ladderView struct {
	*ladder.Account
	Steps []rungView // the top one first

	Action link // of the form that awards a level; empty when there is none to give
	Person person
	Next   *rungView
}

type rungView struct {
	ladder.Rung
	Sides  [2]sideView
	Human  bool // only a person can give it
	Awards []ladder.Award
}

type sideView struct {
	Rules   []ladder.Rule
	Reached bool
}

func newLadderView(account *ladder.Account) *ladderView {
	view := &ladderView{Account: account}
	for _, rung := range slices.Backward(account.Rungs) {
		step := rungView{Rung: rung, Sides: [2]sideView{{Reached: rung.Level <= account.Fidelity}, {Reached: rung.Level <= account.Coverage}}}
		for _, rule := range rung.Rules {
			if side := slices.Index([]string{ladder.FidelitySide, ladder.CoverageSide}, rule.Side); side >= 0 {
				step.Sides[side].Rules = append(step.Sides[side].Rules, rule)
			} else {
				step.Human = true
			}
		}
		view.Steps = append(view.Steps, step)
	}
	return view
}

// offer adds the awards that are in force now, which may be newer than the grade, and the level to give next.
func (l *ladderView) offer(v *Viewer, r *http.Request, action link) error {
	awards, err := ladder.Awards(v.engine.Dir, l.Hash)
	l.Action, l.Person = action, v.personOf(r)
	for i := range l.Steps {
		step := &l.Steps[i]
		step.Awards = slices.DeleteFunc(slices.Clone(awards), func(award ladder.Award) bool { return award.Level != step.Level })
		if step.Human && len(step.Awards) == 0 {
			l.Next = step
		}
	}
	return err
}

// Earned reports whether the draft has every level that checks can give, without which an award does not count.
func (l *ladderView) Earned() bool {
	return !slices.ContainsFunc(l.Steps, func(step rungView) bool { return !step.Human && !step.Reached })
}

// award gives a level to the exact content that a sample delivered, or takes one back.
func (v *Viewer) award(r *http.Request) (*page, error) {
	_, opened, err := v.requested(r)
	if err != nil {
		return nil, err
	}
	d, err := v.draftOf(opened, r.FormValue("id"), number(r, "sample"))
	if err != nil {
		return nil, err
	} else if d.Account == nil {
		return nil, missing("this sample was not placed on a ladder: add `- ladder` to the checks, then run `holdfast regrade`")
	}
	by := v.personOf(r)
	_, err = v.engine.Award(engine.AwardOptions{
		File: d.Name(), Hash: d.Account.Hash, Level: r.FormValue("level"), By: by.Name, Why: r.FormValue("why"), Withdraw: r.FormValue("withdraw") != "",
	})
	if err != nil {
		return nil, refusal{http.StatusBadRequest, err}
	}
	return &page{redirect: runLink(opened.Run.ID, "document", "id", d.Case.ID, "sample", d.Sample.Index, "by", by.carried())}, nil
}
