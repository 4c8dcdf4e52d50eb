package check

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"holdfast/internal/judge"
	"holdfast/internal/record"
)

// hasJudge reports whether the suite means to have a judge. Building a role reports any fault in its settings.
func hasJudge(env *Env) bool {
	if !env.Sections["judge"].Present() {
		return false
	}
	bench, err := BenchOf(env)
	return err != nil || bench.Model != ""
}

// ruling is a judge's answer on one item of many, or why there is none.
type ruling struct {
	judge.Answer
	err error
}

const (
	rulingsAtOnce = 4
	// hopelessAfter is how many failures with no answer between them stop a long document from waiting out each item.
	hopelessAfter = 8
)

// askEach puts the role's question about each set of texts. The calls are kept in that order, whichever ends first.
func (r *role) askEach(ctx context.Context, s *Subject, verdict *record.Verdict, shown [][]judge.Text) []ruling {
	rulings, warned, askers := make([]ruling, len(shown)), make([]record.Verdict, len(shown)), make([]sitting, len(shown))
	var failures atomic.Int32
	var lastFailure atomic.Pointer[error]
	var asking errgroup.Group
	asking.SetLimit(rulingsAtOnce)
	for i, texts := range shown {
		asking.Go(func() error {
			said := &rulings[i]
			if failures.Load() >= hopelessAfter {
				said.err = *lastFailure.Load()
				return nil
			}
			said.Answer, said.err = r.ask(ctx, &Subject{Name: s.Name, sitting: &askers[i]}, &warned[i], "", texts)
			if said.err == nil {
				failures.Store(0)
			} else if !errors.Is(said.err, judge.ErrOffline) {
				lastFailure.Store(&said.err)
				failures.Add(1)
			}
			return nil
		})
	}
	_ = asking.Wait()
	for i := range shown {
		for _, call := range askers[i].calls {
			s.AddCall(call)
		}
		for warning := range strings.SplitSeq(warned[i].Warning, "; ") {
			warn(verdict, warning)
		}
	}
	return rulings
}
