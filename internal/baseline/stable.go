package baseline

import (
	"cmp"
	"slices"

	"holdfast/internal/record"
)

// stable returns an entry without what differs between identical recordings: times, prices, logs and retries.
func stable(entry *Entry) *Entry {
	kept := &Entry{Case: entry.Case, Rejects: stableGrade(entry.Rejects)}
	for _, graded := range entry.Samples {
		sample := *graded.Sample
		sample.Now, sample.LatencyMS, sample.Stderr, sample.Mismatches = "", nil, "", nil
		sample.Calls = stableCalls(inSettledOrder(sample.Calls))
		kept.Samples = append(kept.Samples, record.Graded{Sample: &sample, Grade: stableGrade(graded.Grade)})
	}
	return kept
}

func stableGrade(grade *record.Grade) *record.Grade {
	if grade == nil {
		return nil
	}
	kept := *grade
	kept.Calls, kept.Checks = stableCalls(grade.Calls), slices.Clone(grade.Checks)
	slices.SortStableFunc(kept.Calls, func(a, b record.Call) int { return cmp.Compare(a.Hash, b.Hash) })
	for i := range kept.Checks {
		verdict := &kept.Checks[i]
		verdict.Detail = ""
		if verdict.Timed != "" {
			verdict.Actual, verdict.Reason, verdict.Findings, verdict.Metrics = "", "", nil, nil
			kept.Reason = ""
		}
	}
	return &kept
}

func stableCalls(calls []record.Call) []record.Call {
	var kept []record.Call
	for _, call := range calls {
		if call.Transient {
			continue
		}
		call.StartMS, call.LatencyMS, call.Cost, call.Replayed = 0, 0, nil, false
		if call.By != record.ByJudge {
			call.Hash = ""
		}
		kept = append(kept, call)
	}
	return kept
}

// inSettledOrder sorts each group of calls that were in flight together, since their order was chance.
func inSettledOrder(calls []record.Call) []record.Call {
	calls = slices.Clone(calls)
	for first := 0; first < len(calls); {
		next, busyUntil := first+1, calls[first].StartMS+calls[first].LatencyMS
		for ; next < len(calls) && calls[next].StartMS < busyUntil && !calls[next].Replayed; next++ {
			busyUntil = max(busyUntil, calls[next].StartMS+calls[next].LatencyMS)
		}
		slices.SortStableFunc(calls[first:next], func(a, b record.Call) int {
			return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Request, b.Request))
		})
		first = next
	}
	return calls
}

// gist is an entry without the envelopes of its models' answers, whose ids and times differ in every recording.
func gist(entry *Entry) record.Value {
	entry = stable(entry)
	for _, graded := range entry.Samples {
		for _, calls := range [][]record.Call{graded.Sample.Calls, graded.Grade.Calls} {
			for i := range calls {
				if call := &calls[i]; call.Kind == record.ModelCall && (call.Text != "" || call.ToolCalls != nil) {
					call.Response, call.Headers = "", nil
				}
			}
		}
	}
	return record.ValueOf(entry)
}
