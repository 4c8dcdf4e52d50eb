package check

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

var variedChecks = []string{
	"equals: 5", "equals: {a: 5}", "contains: a", "contains: 5", "contains_any: [a, 5]", "contains_all: [a, 5]", "one_of: [a, 5]", "regex: '^a'",
	"json: null", "json: {schema: {required: [a]}}", "required: a", "near: {value: 5, within: 10%}", "date: {value: 2026-04-03, within: 2 days}",
	"length: {max: 3}", "cost: 0.1", "latency: 1s", "expr: output.a > 2", "expr: len(text) > 2", "tool_called: search", "tool_sequence: [search, refund]",
	"max_steps: 2", "routing: a", "retrieval: {k: 1}", "uses: {forbid: project}", "uses: null", "acronyms: null", "next_step: null",
}

var variedOutputs = []string{
	"", "a", "5", "-5", "25", " ", ",", `{"a": 5}`, `{"a": "a"}`, `{"b": null}`, "[5]", "2026-04-03", "03/04/2026", "I can't help.", "Try again.",
	"Big Data (BD)", "[p-1]", `\`, "é",
}

func TestACheckAndItsNegationDiffer(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		a := rapid.SampledFrom([]attempt{{}, agentAttempt()}).Draw(t, "calls")
		a.Output = record.String(strings.Join(rapid.SliceOfN(rapid.SampledFrom(variedOutputs), 1, 3).Draw(t, "output"), ""))
		a.LatencyMS = rapid.Ptr(rapid.Float64Range(0, 2000), true).Draw(t, "latency")
		a.Relevant = `["p-1"]`
		a.Sample.Evidence = rapid.SampledFrom([][]record.Evidence{nil, {}, {{ID: "p-1", Kind: "project", Text: "big data"}}, {{ID: "x"}, {ID: "p-1"}}}).Draw(t, "evidence")
		at := rapid.SampledFrom([]string{"", "", ", at: $.a"}).Draw(t, "at")
		for _, written := range variedChecks {
			plain, negated := a.verdict(t, "{"+written+at+"}"), a.verdict(t, "{"+written+at+", not: true}")
			if plain.Status == negated.Status && plain.Status != record.Unmeasured || plain.Status == record.Unmeasured && negated.Status == record.Pass {
				t.Fatalf("%s is %s, and %s under not", written, plain.Status, negated.Status)
			}
			for _, v := range []record.Verdict{plain, negated} {
				if v.Seen > v.Total || v.Status != record.Pass && (v.Reason == "" || strings.Contains(v.Reason, "\n")) {
					t.Fatalf("%s gave %+v", written, v)
				}
			}
		}
	})
}

func TestANumberMatchesOnlyItself(t *testing.T) {
	digits := rapid.StringMatching(`-?[1-9][0-9]{0,2}(\.[0-9]?[1-9])?`)
	testkit.Property(t, func(t *rapid.T) {
		want := digits.Draw(t, "want")
		bare := strings.TrimPrefix(want, "-")
		frame := rapid.SampledFrom([]string{"%s", "(%s)", "%s!", "%s%%", " %s.\n"}).Draw(t, "frame")
		for _, got := range []string{want, bare, "-" + bare, "1" + bare, want + "1", digits.Draw(t, "other")} {
			outcome := map[bool]string{true: "pass", false: "fail"}[got == want]
			for _, kind := range []string{"equals", "contains", "one_of", "near"} {
				answering(fmt.Sprintf(frame, got)).gives(t, kind+": "+want, outcome)
			}
			answering("It came to "+fmt.Sprintf(frame, got)+" in all").gives(t, "contains: "+want, outcome)
		}
	})
}

func TestNearIsExactAtItsEdge(t *testing.T) {
	cents := func(n int) string { return strconv.FormatFloat(float64(n)/100, 'f', 2, 64) }
	testkit.Property(t, func(t *rapid.T) {
		value, within, sign := rapid.IntRange(-1e6, 1e6).Draw(t, "value"), rapid.IntRange(0, 999).Draw(t, "within"), rapid.SampledFrom([]int{1, -1}).Draw(t, "side")
		written := fmt.Sprintf("near: {value: %s, within: %s}", cents(value), cents(within))
		answering(cents(value+sign*within)).gives(t, written, "pass")
		answering(cents(value+sign*(within+1))).gives(t, written, "fail")
	})
}

func FuzzOutputs(f *testing.F) {
	for _, output := range variedOutputs {
		f.Add(output)
	}
	var checks []*Compiled
	for _, written := range variedChecks {
		compiled, err := (attempt{}).compile(written)
		if err != nil {
			f.Fatal(err)
		}
		checks = append(checks, compiled)
	}
	f.Fuzz(func(t *testing.T, output string) {
		sample := &record.Sample{Output: record.String(output), Evidence: []record.Evidence{{ID: output, Text: output}}}
		for _, compiled := range checks {
			if v := compiled.Run(t.Context(), NewSubject(&record.Case{Relevant: `["a"]`}, sample)); v.Status == "" {
				t.Errorf("%s gave no status", v.Name)
			}
		}
		if verdict, err := readVerdict(output); err == nil && verdict.Status == record.Pass && !strings.Contains(output, `\`) &&
			!strings.Contains(strings.ToLower(output), "pass") && !strings.Contains(strings.ToLower(output), "true") {
			t.Errorf("%q was read as a pass", output)
		}
	})
}
