package check

import (
	"strings"
	"testing"

	"holdfast/internal/record"
	"holdfast/internal/retrieval"
)

func portfolio(answer string, relevant record.Value) attempt {
	a := answering(answer)
	a.Input, a.Relevant = `"What has she done with Kafka?"`, relevant
	a.sections = "corpus: [cert-1, blog-1, {id: p-1, kind: project, name: Atlas}, {id: p-2, kind: project}]"
	a.Sample.Evidence = []record.Evidence{
		{ID: "cert-1", Kind: "certification", Text: "Certified Kafka administrator, awarded by Confluent in 2021."},
		{ID: "blog-1", Kind: "post", Text: "Notes on change data capture (CDC) with Kafka."},
		{ID: "p-1", Text: "Moved nightly billing batches to Kafka streams, cutting delay to seconds."},
	}
	return a
}

func TestRetrievalThresholds(t *testing.T) {
	a := portfolio("", `["p-1","cert-1","p-2"]`)
	a.outcomesOn(t,
		[2]string{"retrieval", "pass"},
		[2]string{"retrieval: {top: {project: 3}}", "pass"},
		[2]string{"retrieval: {top: {project: 2}}", "fail: expected one relevant project in the top 2, got the first at 3"},
		[2]string{"retrieval: {kind: project, top: 2}", "fail: one relevant project in the top 2"},
		[2]string{"retrieval: {top: {post: 3}}", "fail: none among 3"},
		[2]string{"retrieval: {min: {recall@3: 60%}}", "pass"},
		[2]string{"retrieval: {min: {recall@2: 0.5}}", "fail: recall@2 of at least 0.5, got 0.3333"},
		[2]string{"retrieval: {min_grade: 2}", "unmeasured: no item is relevant"},
	)
	metrics := a.verdict(t, "retrieval: {k: 3}").Metrics
	for name, want := range map[string]float64{"mrr": 1, "project.recall@3": 0.5, "project.first_relevant_rank": 3, "certification.first_relevant_rank": 1} {
		if metrics[name] != want {
			t.Errorf("%s is %v, want %v", name, metrics[name], want)
		}
	}
	a.Relevant = ""
	a.outcomesOn(t, [2]string{"retrieval: {top: {post: 2}}", "pass"}, [2]string{"retrieval", "unmeasured: `relevant`"})
	a.Relevant = `[{"id":"p-1","grade":2},{"id":"cert-1","grade":1}]`
	a.gives(t, "retrieval: {k: 1, min_grade: 2}", "fail: p-1 was ranked too low, at 3")
	a.Sample.Evidence = []record.Evidence{}
	a.gives(t, "retrieval", "fail: none among 0")
	a.Sample.Evidence = nil
	for _, kind := range []string{"retrieval", "uses", "acronyms"} {
		a.gives(t, kind, "unmeasured: no evidence")
	}
}

func TestOneCellMayListTheEvidence(t *testing.T) {
	for _, row := range []struct {
		cell     string
		relevant record.Value
		mrr      float64
	}{
		{"a, b", `["b"]`, 0.5}, {"a;b", `{"b":2}`, 0.5}, {"a|b", `[{"id":"a","score":0},{"id":"b"}]`, 0.5}, {"Smith, Jones", `["Smith, Jones","Jones"]`, 1},
	} {
		a := answering("")
		a.Relevant, a.Sample.Evidence = row.relevant, []record.Evidence{{ID: row.cell, Text: row.cell}}
		if got := a.verdict(t, "retrieval").Metrics["mrr"]; got != row.mrr {
			t.Errorf("%v: the MRR is %v", row, got)
		}
	}
}

func TestAListingMayStandUnderOneKey(t *testing.T) {
	a := portfolio("", `["p-2"]`)
	a.files = heldFiles{"one.json": `{"count": 1, "items": [{"id": "p-2"}]}`, "two.json": `{"posts": ["a"], "projects": ["p-2"]}`}
	a.gives(t, "retrieval: {corpus: one.json}", "fail: p-2 was not retrieved")
	if _, err := a.compile("retrieval: {corpus: two.json}"); err == nil || !strings.Contains(err.Error(), "a single list") {
		t.Errorf("got %v", err)
	}
}

func TestBlameFindsTheEarliestLayer(t *testing.T) {
	for _, row := range []struct {
		answer, check string
		relevant      record.Value
		want          retrieval.Layer
	}{
		{"", "retrieval", `["p-9","p-2"]`, retrieval.Missing},
		{"", "retrieval", `["p-2","p-1"]`, retrieval.NotRetrieved},
		{"", "retrieval: {top: 2}", `["p-1"]`, retrieval.RankedLow},
		{"She is a certified administrator.", "retrieval", `{"p-1":2,"p-2":1}`, retrieval.NotUsed},
		{"She moved the billing batches.", "retrieval", `["p-1"]`, retrieval.Answer},
	} {
		var got retrieval.Blame
		if err := portfolio(row.answer, row.relevant).verdict(t, row.check).Facts.Decode(&got); err != nil || got.Layer != row.want {
			t.Errorf("%v: blamed %q, %v", row, got.Layer, err)
		}
	}
}

func TestUses(t *testing.T) {
	const rule = "uses: {require: project, forbid: certification}"
	for answer, outcome := range map[string]string{
		"She moved nightly billing to streams.": "pass",
		"See [p-1].":                            "pass",
		"She led Atlas.":                        "pass",
		"See [p-10].":                           "fail: no project, though retrieval offered 1",
		"She has done plenty with Kafka.":       "fail: no project",
		"She led Atlas. She is a certified administrator as well.": "fail: draws on the certification cert-1",
	} {
		portfolio(answer, "").gives(t, rule, outcome)
	}
	a := portfolio("She moved nightly billing to streams.", "")
	a.outcomesOn(t, [2]string{"uses", "pass"}, [2]string{"uses: talk", "fail: retrieval offered none"})
	a.Sample.Evidence[0].Text = ""
	a.gives(t, rule, "unmeasured: cert-1 has no text")
	a.sections = ""
	a.gives(t, "uses: project", "unmeasured: p-1 has no kind")
}

func TestAcronyms(t *testing.T) {
	for answer, outcome := range map[string]string{
		"She wrote on CDC.":                           "pass",
		"She wrote on Change-Data Capture (CDC).":     "pass",
		"She wrote on CDC (a way to follow changes).": "pass",
		"She wrote on CDC (Continuous Data Copying).": `fail: but the evidence says "change data capture"`,
		"She met the service level agreement (SLA).":  "fail: which the evidence does not give",
		"CDC stands for Centers for Disease Control.": "fail",
		"An application programming interface (API).": "pass",
	} {
		portfolio(answer, "").gives(t, "acronyms: {allow: [Application Programming Interfaces]}", outcome)
	}
	found := portfolio("Café: Big Data (BD)", "").verdict(t, "acronyms: true").Findings
	if len(found) != 1 || found[0].Start != 6 || found[0].End != 14 {
		t.Errorf("findings are %+v", found)
	}
}

func TestNextStep(t *testing.T) {
	outcomesOnText(t, [][3]string{
		{"next_step", "The fee is £5.", "pass"},
		{"next_step", "I can't help with that.", "fail: no way forward"},
		{"next_step", "I can't help with that. Please contact support.", "pass"},
		{"next_step", "I cannot cancel that for you.", "fail"},
		{"next_step", " ", "fail"},
		{"next_step: {refusals: [leider nicht]}", "Das geht leider nicht.", "fail"},
		{"next_step: {refusals: [leider nicht], offers: [fragen sie]}", "Das geht leider nicht. Fragen Sie uns.", "pass"},
	})
}

func TestCorpusLintReadsAChecksOwnCorpus(t *testing.T) {
	compiled, err := (attempt{}).compile("retrieval: {corpus: [{id: a, text: Runs on Kafka.}, {id: b, links: {skills: [kafka]}}]}")
	if err != nil {
		t.Fatal(err)
	}
	missing, err := CorpusLint(compiled.Checker.(*retrievalCheck).env)
	if err != nil || len(missing) != 1 || !strings.Contains(missing[0].String(), `a mentions "Kafka"`) {
		t.Errorf("got %v, %v", missing, err)
	}
}
