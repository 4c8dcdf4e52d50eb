package check

import (
	"fmt"
	"strings"
	"testing"

	"holdfast/internal/document"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func TestTerms(t *testing.T) {
	const use, named = "terms: {use: {end customer: [consumer, customer]}}", "terms: {organisation: [Harwick Power Networks, Harwick]}"
	outcomesOnText(t, [][3]string{
		{use, "Each end customer gains.", "pass"},
		{use, "All Consumers gain.", `fail: "Consumers" is not the reader's term: use "end customer"`},
		{use, "At the end. Customers gain.", "fail"},
		{use, "Consumerism. [GAP: consumer survey]", "pass"},
		{"terms: {banned: [world-class]}", "A World class grid", "fail: banned"},
		{"terms: {banned: [IT]}", "It is what it is.", "pass"},
		{"terms: {required: [outage], use: {planned outage: shutdown}}", "Two planned outages.", "pass"},
		{"terms: {required: [outage]}", "Two shutdowns.", "fail: never used"},
		{named, "Harwick Power Networks' plan. Harwick Power Networks's plan.", "pass"},
		{named, "Harwick Power Networks plans. Harwick builds.", "fail: another name"},
		{named, "Harwick Power Networks plans. HPN builds.", "fail: HPN"},
	})
}

func TestLeftovers(t *testing.T) {
	for _, text := range []string{
		"Led by [Insert name].", "Due on [date].", "For [Project Name].", "Dear {{ name }},", "It costs £X.Xm.", "In 20XX we build.", "TODO: costs",
		"Lorem ipsum dolor.", "<company name> agrees.", "See Error! Reference source not found.", "Here is the revised section:",
	} {
		answering(text).gives(t, "leftovers", "fail: placeholder")
	}
	for _, text := range []string{
		"It costs £4m [S1] [Figure 3] [TBC].", "[GAP: insert TODO here]", "- [x] done", "**Bold** in Markdown", "A [name](https://example.com).", "If a < b and c > d.",
	} {
		answering(text).gives(t, "leftovers", "pass")
	}
	drafted := answering("# Why is it needed?\nThe cable is old. Describe the site in full. It is at [the site].")
	drafted.files = heldFiles{"t.md": "# Need\nWhy is it needed? Describe the site in full.\n\nThe cable is at [the site]."}
	if v := drafted.verdict(t, "leftovers: t.md"); len(v.Findings) != 2 || v.Findings[0].Text != "Describe the site in full." {
		t.Errorf("got %+v", v.Findings)
	}
}

func TestUnchanged(t *testing.T) {
	const kept = `unchanged: "The directors confirm that it's accurate in all respects."`
	outcomesOnText(t, [][3]string{
		{kept, "Intro.\n\n“The directors  confirm that\nit’s **accurate** in all respects.”", "pass"},
		{kept, "The directors believe that it's accurate in all respects.", `fail: expected "The directors confirm that it's accurate", got "The directors believe`},
		{kept, "The directors confirm that it's accurate in all material respects.", "fail: altered"},
		{kept, "The directors confirm that it's inaccurate in all respects.", "fail: altered"},
		{kept, "The directors confirm that it's accurate", "fail: altered"},
		{kept, "Nothing like it.", "fail: missing"},
		{kept, "", "fail: missing"},
		{"unchanged: [Clause 4.2, Confidential]", "See Clause 4.2, marked Confidential.", "pass"},
		{"unchanged: Clause 4.2", "See Clause 4.21.", "fail"},
	})
}

func sectioned(count int, body func(section int) string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "# Part %d\n\n%s\n\n", i, body(i))
	}
	return text.String()
}

func TestRepetition(t *testing.T) {
	restatements := []string{
		"The scheme improves resilience for rural customers during storms.", "During storms, rural customers gain resilience from the scheme.",
		"Above all, it improves resilience for rural customers during storms and floods.",
	}
	restated := func(times int) string {
		return sectioned(42, func(i int) string {
			own := fmt.Sprintf("Feeder %d was last inspected on site visit %d.", i, 100+i)
			if i < times {
				return own + " " + restatements[i%len(restatements)]
			}
			return own
		})
	}
	often := answering(restated(25))
	often.files = heldFiles{"rare.md": restated(4), "same.md": restated(25)}
	often.outcomesOn(t,
		[2]string{"repetition", "fail: 25 of 42 sections"}, [2]string{"repetition: 25", "pass"}, [2]string{"repetition: {max: 24}", "fail"},
		[2]string{"repetition: 60%", "pass"}, [2]string{"repetition: {reference: rare.md}", "fail: the limit is 4"}, [2]string{"repetition: same.md", "pass"})
	answering(restated(0)).gives(t, "repetition: 1", "pass")
}

func TestSpecific(t *testing.T) {
	about := func(text string) attempt {
		a := answering(text)
		a.Case.Evidence = []record.Evidence{{ID: "report", Text: "The transformers at Kelder Bridge have corroded tanks, and leak oil into the river."}}
		return a
	}
	about("Both units at Kelder Bridge are worn out.\n\nTheir corroded tanks cannot be mended on site.").gives(t, "specific", "pass: 2 of 2")
	about("This project will deliver significant benefits to all our stakeholders.").gives(t, "specific", "fail: only 0 of 1")
	about(sectioned(4, func(int) string { return "The Kelder Bridge project delivers robust value for our customers." })).gives(t, "specific", "fail")
	about("The pumps at Ashby Weir in Northshire cost £4m.").gives(t, "specific", "fail: none of its names")
	byID := answering("Their corroded tanks cannot be mended on site.")
	byID.Case.Evidence, byID.sections = []record.Evidence{{ID: "r1"}}, "corpus: [{id: r1, text: Both units have corroded tanks.}]"
	byID.gives(t, "specific", "pass")
	about("").gives(t, "specific", "fail")
	answering("The pumps at Ashby Weir cost £4m.").gives(t, "specific", "unmeasured: no evidence")
}

func TestCoverage(t *testing.T) {
	const template = `template: {sections: [
  {title: 1. Need, questions: [Why is it needed?, How many customers are affected?]},
  {title: Costs and funding, questions: [{ask: Who pays?, mentions: [fund]}, {ask: What land is bought?, when: input.land}]},
  {title: Annex, optional: true, questions: [What else?]}]}`
	const need, costs = "# Need\nA new cable is needed, as the old one leaks. It serves 900 customers.\n", "# 2 Funding\nThe load allowance funds the work.\n"
	for _, c := range [][3]string{
		{need + costs, `{"land": false}`, "pass: 0 of 3"},
		{need + costs, `{"land": true}`, "fail: 1 of 4"},
		{need + costs, `{}`, "unmeasured: when"},
		{"**Need**\n\nA new cable is needed, as the old one leaks. It serves 900 customers.\n\n**Costs and funding**\n\nThe load allowance funds the work.", `{"land": false}`, "pass"},
		{"# Need\nA new cable is needed, as the old one leaks. It serves many customers.\n" + costs, `{"land": false}`, "fail: 1 of 3"},
		{"# Need\nA new cable is needed, as the old one leaks. It serves [GAP: count of 2026] customers.\n" + costs, `{"land": false}`, "fail: 1 of 3"},
		{need, `{"land": false}`, `fail: "Costs and funding" is missing`},
		{need + "# Funding\nTo be completed at a later stage.", `{"land": false}`, "fail: no real content"},
		{need + "# Funding\n[GAP: no decision on funds yet]", `{"land": false}`, "fail: no real content"},
		{"# Need\nWhy is it needed? How many customers are affected?\n" + costs, `{"land": false}`, "fail: no real content"},
		{need + costs + "\n| Item | 2026 | 2027 |\n|-|-|-|\n| Cable | 4 | |\n| Poles | [TBC] | |", `{"land": false}`, "fail: 3 of 4 cells"},
		{need + costs + "\n| Item | 2026 | 2027 |\n|-|-|-|\n| Cable | 4 | n/a |\n| Poles | - | |", `{"land": false}`, "pass"},
	} {
		drafted := answering(c[0])
		drafted.sections, drafted.Input = template, record.Value(c[1])
		drafted.gives(t, "coverage", c[2])
	}
	answering(need).gives(t, "coverage", "unmeasured: no template")
	answering(need+"# Costs\n").gives(t, "coverage", "fail: no real content")
}

func TestWordsNeverCreditAnOffTopicSentence(t *testing.T) {
	for _, c := range [][3]string{
		{"Why is the work needed?", "The staff picnic went well.", "unmeasured: words cannot tell"},
		{"Why is the work needed?", "The canteen shut because of a flood.", "unmeasured"},
		{"Why is the work needed?", "The work is needed to stop leaks.", "pass"},
		{"When will the work be complete?", "The company was founded in 1968.", "unmeasured"},
		{"When will the work be complete?", "Completion is due in May 2029.", "pass"},
		{"When will the work be complete?", "The work will be complete soon.", "fail"},
		{"Summarise the project in no more than 200 words.", "The project replaces a leaking roof.", "pass"},
		{"How many customers are affected?", "The picnic fed 40 staff.", "unmeasured"},
		{"Which flood defences protect the site?", "The site has a busy canteen.", "unmeasured"},
		{"Which flood defences protect the site?", "Flood defences protect the site.", "unmeasured"},
		{"Which flood defences protect the site?", "A wall protects the site.", "pass"},
	} {
		drafted := answering("# Part\n" + c[1])
		drafted.sections = "template: {sections: [{title: Part, questions: ['" + c[0] + "']}]}"
		drafted.gives(t, "coverage", c[2])
	}
	// A limit that holds whichever way the doubt goes is met.
	drafted := answering("# Part\nThe staff picnic went well. It serves 900 customers.")
	drafted.sections = "template: {sections: [{title: Part, questions: ['Why is it needed?', 'How many customers are there?']}]}"
	drafted.outcomesOn(t, [2]string{"coverage: {max_unanswered: 50%}", "pass: 1 more could not"}, [2]string{"coverage: {max_unanswered: 30%}", "unmeasured"})
}

func TestHandoff(t *testing.T) {
	long := strings.Repeat("The survey found corrosion. ", 5)
	for _, c := range [][3]string{
		{`[{"name": "search", "reported": 40}, {"name": "draft", "received": 40, "used": 8}]`, "handoff", "pass"},
		{`[{"name": "search", "reported": 40}, {"name": "draft", "received": 40, "used": 8}]`, "handoff: {min_used: 50%}", "fail: draft used 8 of 40"},
		{`[{"name": "search", "reported": 40}, {"name": "draft", "received": 12}]`, "handoff", `fail: draft received 12 of 40 that "search" reported`},
		{`[{"name": "search", "reported": {"tables": 4}}, {"name": "draft", "received": {"tables": 1}}]`, "handoff", "fail: 1 of 4 tables"},
		{`[{"name": "search", "reported": ["a", "b"]}, {"name": "draft", "received": ["a", "c"]}]`, "handoff", `fail: and not "b"`},
		{`[{"name": "search", "reported": [{"id": "a", "text": "x"}]}, {"name": "draft", "received": ["a"]}]`, "handoff", "pass"},
		{`[{"name": "draft", "received": ["` + long + `"], "used": ["` + long[:60] + `"]}]`, "handoff", "fail: cut short"},
		{`[{"name": "search", "reported": "` + long + `"}, {"name": "draft", "received": "` + long[:30] + `…"}]`, "handoff", "fail: cut short"},
		{`[{"name": "draft", "passages": ["The cable is old. It leaks [S1]."]}]`, "handoff", "pass: 1 of 1 delivered"},
		{`[{"name": "draft", "passages": ["The cable is old. It burns."]}]`, "handoff", "fail: 0 of 1 delivered"},
		{`[{"name": "search", "passages": ["Raw notes."]}, {"name": "draft", "passages": ["It leaks."]}]`, "handoff: {delivers: draft}", "pass"},
		{`[{"name": "draft", "passages": ["The cable is old. It leaks."]}, {"name": "rewrite", "passages": ["The cable is old. It is leaking."]},
			{"name": "assemble", "passages": ["The cable is old. It leaks."]}]`, "handoff", "fail: rewrite: 0 of 1"},
		{`[{"name": "draft", "reported": 3}]`, "handoff", "unmeasured"},
		{`[]`, "handoff", "unmeasured: no stages"},
	} {
		piped := answering("The cable is old. It leaks.[^1]")
		if err := record.Value(c[0]).Decode(&piped.Stages); err != nil {
			t.Fatal(err)
		}
		piped.gives(t, c[1], c[2])
	}
}

func TestMeasurements(t *testing.T) {
	answering("# Need\nTwo words [TBC]").outcomesOn(t,
		[2]string{"measurements: {gaps: {max: 1}}", "pass"}, [2]string{"measurements: {tables: {min: 1}}", "fail: expected at least 1 table, got 0"})
	answering("").gives(t, "measurements", "fail")
}

// delivering runs a check on a delivered file.
func delivering(t *testing.T, name string, content []byte, written string) record.Verdict {
	t.Helper()
	env := &Env{Files: heldFiles{}, Blobs: &record.Memory{}}
	hash, _ := env.Blobs.Put(content)
	node, _ := spec.Parse("", []byte(written))
	compiled, err := Compile(node, env)
	if err != nil {
		t.Fatal(err)
	}
	return compiled.Run(t.Context(), NewSubject(&record.Case{Input: `"Kelder"`}, &record.Sample{File: &record.File{Name: name, Hash: hash}}))
}

func TestStrayMarkdownInWord(t *testing.T) {
	content, _ := document.ToWord(document.FromText("It is **very** old. See [the map](https://example.com), or 2 * 3. Rates** rose, and fees** fell."))
	if v := delivering(t, "a.docx", content, "leftovers"); len(v.Findings) != 2 || v.Findings[0].Text != "**very**" {
		t.Errorf("got %+v", v.Findings)
	}
}

func TestWhatCannotBeReadNeverPasses(t *testing.T) {
	for _, written := range []string{"terms: {banned: x}", "leftovers", "repetition", "specific", "coverage", "measurements", "unchanged: x", "ladder: 1"} {
		for _, name := range []string{"scan.png", "broken.docx"} {
			if v := delivering(t, name, []byte("\x89PNG"), written); v.Status != record.Unmeasured {
				t.Errorf("%s on %s: %s: %s", written, name, v.Status, v.Reason)
			}
		}
	}
}

func TestDocumentChecksRefuseBadOptions(t *testing.T) {
	for written, want := range map[string]string{
		"terms": "needs use", "terms: {banned: ['&']}": "no letter", "unchanged": "needs the text", "repetition: 0": "at least 1",
		"coverage: {by: oracle}": "words or judge", "coverage: missing.docx": "template:", "ladder: 7": `no level "7"`,
		"coverage: {template: {sections: [{title: A, when: 'nope >'}]}}": `section "A"`,
		"ladder: [{name: easy}]": "asks for nothing",
		"ladder: [{name: a, awarded: true}, {name: b, fidelity: figures}]": "needs `awarded: true`",
	} {
		if _, err := answering("").compile(written); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", written, err, want)
		}
	}
}
