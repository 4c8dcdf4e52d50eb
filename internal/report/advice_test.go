package report

import (
	"strings"
	"testing"

	"holdfast/internal/gate"
)

func TestALiveGateIsAdvisedOnlyWhereItCouldHelp(t *testing.T) {
	for reason, helps := range map[string]bool{
		"a new case, which the baseline has no recording of":        true,
		"judge: judge demoted: 9 of 30 failures held up, under 70%": false,
		"human: nobody has ruled on \"yes\": run `holdfast label`":  false,
	} {
		advice := GateAdvice(&gate.Result{Unmeasured: []*gate.Doubt{{Reason: reason}}})
		if strings.Contains(advice, "--live=changed") != helps {
			t.Errorf("for %q, the advice is %q", reason, advice)
		}
	}
}
