package document

import (
	"runtime"
	"slices"
	"strings"
	"testing"
)

func placeOf(t *testing.T, doc *Document, text string) string {
	t.Helper()
	at := strings.Index(doc.Text, text)
	if at < 0 {
		t.Fatalf("%q is not in:\n%s", text, doc.Text)
	}
	return doc.Place(at)
}

func TestPlacesInText(t *testing.T) {
	const paper = "Intro.\n\n# 3 Costs\n\nFirst.\n\n1. It costs £4m.\n\n| Item | 2026 |\n|---|---|\n| Cable | 12.5 |\n\n[^a]: See 77.\n"
	for _, c := range []struct{ source, text, want string }{
		{paper, "Intro", "paragraph 1"},
		{paper, "£4m", `section "3 Costs", paragraph 2`},
		{paper, "12.5", `section "3 Costs", table 1, row "Cable", column "2026"`},
		{paper, "77", `section "3 Costs", footnote a`},
		{strings.ReplaceAll(paper, "\n", "\r\n"), "12.5", `section "3 Costs", table 1, row "Cable", column "2026"`},
		{"Item | Cost\nCable | 12.5\nPoles | 3", "12.5", `table 1, row "Cable", column "Cost"`},
		{"Item,Cost\n\"Cable, buried\",12.5\n", "12.5", `table 1, row "Cable, buried", column "Cost"`},
		{"\tCost\tYear\nCable\t12.5\t2026\n", "12.5", `table 1, row "Cable", column "Cost"`},
		{"Site,CO2e,PM10,Staff\nLeeds,12.5,3,4\n", "12.5", `table 1, row "Leeds", column "CO2e"`},
		{"It cost 1,200 at first\nand 3,400 later", "3,400", "paragraph 1"},
		{"| | Year to June | |\n|-|-|-|\n| | 2019 | 2018 |\n| Assets: | | |\n| Cash | 44.1 | 56.7 |", "44.1", `table 1, row "Cash", column "Year to June 2019"`},
		{`{"hours": {"Monday": "9-5"}, "lines": [{"n": 1}, {"n": 22, "tax": {"rate": 0.2}}]}`, "9-5", "$.hours.Monday"},
		{`{"lines": [{"n": 1}, {"n": 22, "tax": {"rate": 0.2}}]}`, "0.2", "$.lines[1].tax.rate"},
		{"{\"n\": 1}\n{\"n\": 22}\n", "22", "$[1].n"},
	} {
		doc := FromText(c.source)
		if got := placeOf(t, doc, c.text); got != c.want || doc.Text != c.source {
			t.Errorf("%q in %q is at %s, want %s", c.text, c.source, got, c.want)
		}
	}
}

func TestHeadersOfPeriodsAreNotAmounts(t *testing.T) {
	for _, name := range []string{"2025 (£000)", "2024/25 £'000", "2025 $000", "2025 (%)", "FY2025 (£m)", "2025 £m", "FG3M"} {
		if doc := FromText("Item;" + name + "\nCable;12.5\n"); doc.Tables[0].HeaderRows != 1 {
			t.Errorf("%q was read as an amount", name)
		}
	}
	if doc := FromText("Poles;2025.50\nCable;12.5\n"); doc.Tables[0].HeaderRows != 0 {
		t.Error("an amount was read as a header")
	}
}

func TestFindingsPointPastEscapes(t *testing.T) {
	for source, want := range map[string]string{
		`{"a": "caf\u00e9 \"x\"\n\ud83d\ude00 \u00a34.2m é"}`:     `\u00a34.2m`,
		`{"a": "` + strings.Repeat(`\u00e9\n é`, 900) + `£4.2m"}`: "£4.2m",
		"| é a\\|b £4.2m | c |":                                   "£4.2m",
	} {
		doc := FromText(source)
		for _, passage := range doc.Passages() {
			at := strings.Index(passage.Text, "£4.2m")
			finding := doc.Finding(doc.Within(passage, at, at+len("£4.2m")), "")
			if got := string([]rune(source)[finding.Start:finding.End]); got != want || finding.Text != want {
				t.Errorf("in %s: found %q, want %q", source, got, want)
			}
			break
		}
	}
}

func TestSectionsNest(t *testing.T) {
	doc := FromText("# Paper\n## 1. Need\n### 1.1 Load\ntext\n## 2026 plan\n")
	want := []Section{{}, {"Paper", "", 1, 0, 0, 1}, {"Need", "1", 2, 1, 1, 2}, {"Load", "1.1", 3, 2, 2, 4}, {"2026 plan", "", 2, 1, 4, 5}}
	if !slices.Equal(doc.Sections, want) {
		t.Errorf("got %v, want %v", doc.Sections, want)
	}
}

func TestCSVInTextMayHaveQuotedAndBlankHeadings(t *testing.T) {
	for text, tables := range map[string]int{
		",\"May 31, 2026\"\nSales,\"1,250\"": 1, "Year ended,,\nSales,12,14": 1, "She said \"well, yes\", and left\nThen, she came back": 0, "Dear all,\nThanks,": 0,
	} {
		if got := len(FromText(text).Tables); got != tables {
			t.Errorf("%q has %d tables, want %d", text, got, tables)
		}
	}
}

func TestShelfHoldsOnOnlyToWhatIsShared(t *testing.T) {
	shelf, reads := NewShelf(1<<20), 0
	for range 4 {
		_, _ = shelf.Get("a", func() (*Document, error) { reads++; return FromText("a"), nil })
		runtime.GC()
	}
	if reads != 2 {
		t.Errorf("read %d times, want 2: it is let go after the first, and kept after the second", reads)
	}
}

func TestShelfReadsOnceAndStaysBounded(t *testing.T) {
	shelf, reads := NewShelf(3*entryOverhead), 0
	for _, key := range []string{"a", "b", "a", "c", "a", "b"} {
		doc, _ := shelf.Get(key, func() (*Document, error) { reads++; return FromText(key), nil })
		defer runtime.KeepAlive(doc)
	}
	if reads != 4 {
		t.Errorf("read %d times, want 4: a, b, c, and b again after it was dropped", reads)
	}
}
