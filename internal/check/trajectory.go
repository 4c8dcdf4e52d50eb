package check

import (
	"iter"
	"slices"
	"strings"

	"holdfast/internal/exact"
	"holdfast/internal/record"
)

// ownCalls yields the system's calls, without retried failures and a simulated user's calls.
func ownCalls(sample *record.Sample) iter.Seq[*record.Call] {
	return func(yield func(*record.Call) bool) {
		for i := range sample.Calls {
			if call := &sample.Calls[i]; call.By == "" && !call.Transient && !onlyCost(call) && !yield(call) {
				return
			}
		}
	}
}

// onlyCost is true of the call that carries a stored output's cost, and says nothing of the steps that were taken.
func onlyCost(call *record.Call) bool {
	return call.Observed && call.Cost != nil && call.Usage == nil && call.Model == "" && len(call.ToolCalls) == 0
}

// toolUses lists what the models asked for and what the system called, in order. A recorded tool call that carries out
// a model's request is the same use.
func toolUses(sample *record.Sample) []record.ToolUse {
	var uses, pending []record.ToolUse
	for call := range ownCalls(sample) {
		if call.Kind == record.ModelCall {
			uses = append(uses, call.ToolCalls...)
			pending = append(pending, call.ToolCalls...)
			continue
		}
		for _, use := range call.ToolCalls {
			if asked := requestFor(use, call, pending); asked >= 0 {
				pending = slices.Delete(pending, asked, asked+1)
			} else {
				uses = append(uses, use)
			}
		}
	}
	return uses
}

// requestFor finds the model's request that a tool call carries out, or -1. Frameworks prefix or change tools' names, and
// an HTTP request shares neither name nor arguments with the function that makes it.
func requestFor(use record.ToolUse, call *record.Call, pending []record.ToolUse) int {
	sameName := func(asked record.ToolUse) bool {
		prefix, found := strings.CutSuffix(asked.Name, use.Name)
		return found && (prefix == "" || strings.ContainsAny(prefix[len(prefix)-1:], "_-./:"))
	}
	sameArguments := func(asked record.ToolUse) bool {
		return exact.Equal(structured(asked.Arguments).Any(), structured(use.Arguments).Any())
	}
	if at := slices.IndexFunc(pending, func(asked record.ToolUse) bool { return sameName(asked) && sameArguments(asked) }); at >= 0 {
		return at
	}
	if at := slices.IndexFunc(pending, sameName); at >= 0 || call.Provider != "http" || len(pending) == 0 {
		return at
	}
	return 0
}
