package check

import (
	"strings"
	"testing"

	"holdfast/internal/record"
)

func TestNumbersAreComparedWhole(t *testing.T) {
	for _, kind := range []string{"equals", "contains", "contains_any", "contains_all", "one_of", "near"} {
		outcomesOnText(t, [][3]string{
			{kind + ": 5", "25", "fail"}, {kind + ": 25", "5", "fail"}, {kind + ": 5", "-5", "fail"}, {kind + ": -5", "5", "fail"},
			{kind + ": 3.14", "33.14", "fail"}, {kind + ": 3.14", "3.141", "fail"}, {kind + ": 5", "0.5", "fail"}, {kind + ": 200", "1,200", "fail"},
			{kind + ": '5'", "25", "fail"}, {kind + ": 9007199254740993", "9007199254740992", "fail"},
			{kind + ": 42", "(42)", "pass"}, {kind + ": 42", "42!", "pass"}, {kind + ": 20", "20%", "pass"}, {kind + ": 42", "42.", "pass"},
			{kind + ": 1200", "$1,200.00", "pass"}, {kind + ": -5", "−5", "pass"}, {kind + ": 42", "42\n", "pass"},
		})
	}
}

func TestTextChecks(t *testing.T) {
	outcomesOnText(t, [][3]string{
		{"equals: director", " director\r\n", "pass"},
		{"equals: director", "Director", `fail: expected "director", got "Director"`},
		{"equals: {value: straße, ignore_case: true}", "STRASSE", "pass"},
		{"equals: caf\u00e9", "cafe\u0301", "pass"},
		{"equals: ''", "", "pass"},
		{"equals: yes", "", "fail"},
		{"equals: true", "True", "pass"},
		{"equals: '1.10'", "1.1", "fail"},
		{"equals: 7", "007", "fail"},
		{"equals: 5", "5 or 6", "fail"},
		{"equals: {a: 1, b: [2]}", `{"b": [2.0], "a": 1}`, "pass"},
		{"equals: {a: 1, b: [2]}", `{"b": [3], "a": 1}`, "fail: at $.b[0], expected 2, got 3"},
		{"equals: {a: 1}", `{"a": 1, "c": 0}`, `fail: extra key "c"`},
		{"equals: " + strings.Repeat("a", 300) + "b", strings.Repeat("a", 300) + "c", "fail: from character 301"},
		{"equals: '{{ 7*7 }} {# x #} {{.Name}}'", "{{ 7*7 }} {# x #} {{.Name}}", "pass"},
		{"equals: '{{ 7*7 }}'", "49", "fail"},
		{"contains: 5 seats", "25 seats", "fail"},
		{"contains: -5", "pages 3-5", "fail"},
		{"contains: 1200", "[1,200]", "fail"},
		{"contains: 200", "[1,200]", "pass"},
		{"contains: café", `{"place": "caf\u00e9"}`, "pass"},
		{`contains: 'say "no"'`, `{"text": "say \"no\""}`, "pass"},
		{"contains: {value: REFUND, ignore_case: true}", "a refund", "pass"},
		{"{contains: 5 a-b, not: true}", "5\u202fa\u2011b", "fail"},
		{"{contains: don't, ignore_case: true}", "I DON’T know", "pass"},
		{"contains: 1200", `{"text": "Total:\n1,200"}`, "pass"},
		{"handover: escalate", `{"decision": "do_not_escalate"}`, "fail"},
		{"handover: escalate", "I would not de-escalate, so I escalated it.", "pass"},
		{"contains_all: [a, b, c]", "a c", `fail: missing "b"`},
		{"contains_any: [x, c]", "a c", "pass"},
		{"contains_any: [x, y]", "a c", "fail: any of"},
		{"one_of: [auto, manager]", "manager\n", "pass"},
		{"one_of: [auto, manager]", "managers", "fail"},
		{`regex: '^Q-\d+$'`, "Q-12\n", "pass"},
		{`regex: '^Q-\d+$'`, "Q-12x", "fail"},
		{"length: {max: 4}", "café", "pass"},
		{"length: {max: 2, unit: words}", "a b c", "fail: expected at most 2 words, got 3 words"},
		{"length: {min: 2, unit: lines}", "a\nb\n", "pass"},
		{"length: {min: 1}", " \n", "fail"},
		{"length: {min: 2, max: 2, unit: items}", "[1, [2, 3]]", "pass"},
		{"length: {max: 2, unit: items}", "ab", "fail: a list"},
	})
}

func TestJSONChecks(t *testing.T) {
	const quote = `{"total": 0.3, "ok": false, "note": " ", "lines": [{"sku": "a", "amount": 0.1}, {"amount": 0.2}]}`
	a := answering(quote)
	a.files = heldFiles{"s/q.json": `{"properties": {"total": {"$ref": "../n.json"}}}`, "n.json": `{"minimum": 1}`}
	a.outcomesOn(t,
		[2]string{"json", "pass"},
		[2]string{"json: {schema: {required: [total]}}", "pass"},
		[2]string{"json: {type: object, required: [due]}", "fail: due"},
		[2]string{"equals: {at: $.total}", `fail: no key "at"`},
		[2]string{"json: {schema: s/q.json}", "fail: $.total"},
		[2]string{"json: {schema: {properties: {total: {multipleOf: 0.1}}}}", "pass"},
		[2]string{"required: [total, ok, 'lines[*].amount', '$.lines[0].sku']", "pass"},
		[2]string{"required: [note, 'lines[*].sku', absent]", "fail: missing or blank: note, lines[*].sku, absent"},
		[2]string{"{equals: 0.3, at: $.total}", "pass"},
		[2]string{"{equals: [0.1, 0.2], at: '$.lines[*].amount'}", "pass"},
		[2]string{"{length: {min: 2, max: 2}, at: $.lines}", "pass"},
		[2]string{"{equals: 1, at: $.totl}", "fail: the output has no $.totl"},
		[2]string{"{equals: 1, at: $.totl, not: true}", "unmeasured: the output has no $.totl"},
		[2]string{"expr: output.total == sum(output.lines, .amount)", "pass"},
		[2]string{"expr: output.total > 1", "fail: output.total is 0.3"},
		[2]string{"expr: output.totl != 1", `unmeasured: no key "totl"`},
		[2]string{"{expr: output.totl == 1, not: true}", `unmeasured: no key "totl"`},
		[2]string{`expr: all(output.lines, .sku != "")`, `unmeasured: no key "sku"`},
		[2]string{"expr: cost < 1", "unmeasured: the cost is unknown"},
		[2]string{"{equals: 1, when: output.ok}", "skipped"},
		[2]string{"{equals: 1, when: output.okay}", `unmeasured: no key "okay"`},
	)
	if v := a.verdict(t, "expr: {pass: 'true', metrics: {lines: len(output.lines)}}"); v.Metrics["lines"] != 2 {
		t.Errorf("metrics are %v", v.Metrics)
	}
	outcomesOnText(t, [][3]string{
		{"json", "", "fail"}, {"json", `{"a": 1`, "fail"}, {"json", `{"a": 1} and more`, "fail"}, {"json", `{"a": NaN}`, "fail"},
		{"json", "```json\n{}\n```", "fail: code fence"}, {"required: a", "a", "fail"},
	})
}

func TestTolerances(t *testing.T) {
	outcomesOnText(t, [][3]string{
		{"near: {value: 0.3, within: 0.1}", "0.4", "pass"},
		{"near: {value: 0.3, tolerance: 0.1}", "0.4000001", "fail: expected 0.3 ± 0.1"},
		{"near: {value: -200, within: 1%}", "-202", "pass"},
		{"near: {value: 200, percent: 1}", "202.01", "fail"},
		{"near: {value: 200, percent: 1}", "202", "pass"},
		{"{near: 200, within: 1%}", "202", "pass"},
		{"near: {value: 5, at: $.b, not: true}", `{"a": 4, "b": 5}`, "fail"},
		{"near: 1200", `{"text": "Total:\n1200"}`, "pass"},
		{"date: 2026-12-24", `{"text": "Due:\n2026-12-24"}`, "pass"},
		{"near: 4200000", "About £4.2m.", "pass"},
		{"near: 5", "no idea", "fail: no number"},
		{"near: 5", "5 or 6", "unmeasured: could mean any of 5, 6"},
		{"near: {value: 6, pick: last}", "5 or 6", "pass"},
		{"near: {value: 6, pick: first}", "5 or 6", "fail"},
		{"date: 2026-12-24", "Due on 24th December 2026.", "pass"},
		{"date: 2026-12-24", "2026-12-24T23:30:00-05:00", "pass"},
		{"date: 2026-12-24", "Dec 25, 2026", "fail: 1 day off"},
		{"date: 2026-12-24", "soon", "fail: no date"},
		{"date: 2026-02-28", "2026-02-30", "fail: no date"},
		{"date: {value: 2026-12-24, days: 3}", "2026-12-21", "pass"},
		{"date: 2026-04-03", "03/04/2026", "unmeasured: order"},
		{"date: {value: 2026-04-03, order: day-first}", "03/04/2026", "pass"},
		{"date: {value: 2026-04-03, order: month-first}", "03/04/2026", "fail"},
		{"date: {value: 2026-12-24, within: 1 working day}", "2026-12-29", "fail: 3 working days off"},
		{"date: {value: 2026-12-24, within: 1 working day, holidays: gb}", "2026-12-29", "pass"},
		{"date: {value: 2026-12-24, working_days: 1, holidays: [2026-12-25, 2026-12-28]}", "2026-12-29", "pass"},
	})
	a := answering("2026-12-29")
	a.files = heldFiles{"off.csv": "\ufeffdate;name\r\n2026-12-25;Christmas\r\n2026-12-28;Boxing Day\r\n"}
	a.gives(t, "date: {value: 2026-12-24, within: 1 working day, holidays: off.csv}", "pass")
}

func TestBareChecksReadExpected(t *testing.T) {
	a := answering("1,200")
	a.outcomesOn(t, [2]string{"equals", "unmeasured: give the case `expected`"})
	a.Expected = "1200"
	a.outcomesOn(t, [2]string{"equals", "pass"}, [2]string{"contains", "pass"}, [2]string{"near: {within: 1}", "pass"}, [2]string{"date", "unmeasured"})
	a.Expected = `""`
	a.outcomesOn(t, [2]string{"equals", "fail"}, [2]string{"contains", "unmeasured: empty text"})
}

func TestLimits(t *testing.T) {
	a := answering("x")
	a.outcomesOn(t, [2]string{"cost: 1", "unmeasured: no model call"}, [2]string{"latency: 1s", "unmeasured: not timed"})
	a.LatencyMS = new(1500.0)
	a.Calls = []record.Call{{Kind: record.ModelCall, Cost: new(0.1)}, {Kind: record.ModelCall, Cost: new(0.2)}, {Kind: record.ModelCall, By: record.ByUser, Cost: new(9.0)}}
	a.outcomesOn(t,
		[2]string{"cost: $0.3", "pass"}, [2]string{"cost: {max: 0.29}", "fail: got $0.3"},
		[2]string{"latency: 1.5s", "pass"}, [2]string{"latency: 1s", "fail: got 1.5s"},
	)
	a.Calls = append(a.Calls, record.Call{Kind: record.ModelCall, Model: "new", Usage: &record.Usage{}})
	a.gives(t, "cost: 100", "unmeasured: add \"new\" to `prices:`")
}

func TestBadChecksAreRefused(t *testing.T) {
	for written, words := range map[string]string{
		"contain: x":                           "contains",
		"contains: ''":                         "empty text",
		"contains_all: []":                     "at least one",
		"one_of: []":                           "at least one",
		"{contains: a, regex: b}":              "two checks",
		"{contains: a, at: total}":             "JSONPath",
		"regex: '(?<=a)b'":                     "RE2",
		"length: 5":                            "min, max or both",
		"length: {min: 3, max: 2}":             "nothing could pass",
		"length: {max: 2, unit: word}":         "words",
		"near: many":                           "needs a number",
		"near: {value: 1, within: -1}":         "within needs",
		"near: {absolute: 5, percent: 1}":      `unknown key "percent"`,
		"{regex: a, within: 1}":                `unknown check or key "within"`,
		"expr: 'all(output, # > 0'":            "in quotes",
		"date: tomorrow":                       "YYYY-MM-DD",
		"date: {within: 2 weeks}":              "within needs",
		"date: {within: 2, holidays: gb}":      "working days",
		"cost: cheap":                          "US dollars",
		"latency: 2":                           "unit",
		"json: {schema: {type: objet}}":        "not a valid JSON Schema",
		"json: {schema: {$ref: 'http://x/y'}}": "never fetched",
		"json: missing.json":                   "not exist",
		"expr: outpt.total > 1":                "output",
		"expr: output.total >":                 "at character",
		"expr: now() > date(now)":              "date(now)",
		"command: python3 check.py":            "as a list",
		"max_steps: -1":                        "below zero",
		"tool_called: {count: 1}":              "tool's name",
		"tool_sequence: {tools: a, order: up}": "any_order",
		"routing: {from: field}":               "`at`",
		"routing: {labels: [a, a]}":            "twice",
		"retrieval: {k: 0}":                    "from 1",
		"retrieval: {top: 0}":                  "from 1",
		"retrieval: {min: {recal@5: 0.5}}":     "recall@5",
		"retrieval: {corpus: [{text: a}]}":     "needs an `id`",
		"uses: {require: a, forbid: a}":        "nothing could pass",
		"next_step: {offers: ['']}":            "needs a word",
	} {
		if _, err := (attempt{}).compile(written); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v, want a refusal with %q", written, err, words)
		}
	}
}

func TestScriptVerdicts(t *testing.T) {
	for printed, want := range map[string]record.Status{
		`{"pass": true}`: record.Pass, "loading\n{\"pass\": false}\n": record.Fail, "True\n": record.Pass, "fail": record.Fail,
		`{"verdict": "pass"}`: record.Pass, `{"verdict": "fail", "pass": true}`: record.Fail,
		`{"pass": false, "status": "pass"}`: record.Fail, `{"pass": true, "status": "fail"}`: record.Fail, `{"status": "unmeasured"}`: record.Unmeasured,
		"": "", "{}": "", `{"pass": "false"}`: "", `{"score": 1}`: "", `{"pass": tr`: "", "it would pass": "",
	} {
		if got, err := readVerdict(printed); got.Status != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q and %v, want %q", printed, got.Status, err, want)
		}
	}
}
