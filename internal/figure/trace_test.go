package figure

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"holdfast/internal/document"
)

// evidenceFrom takes ids and texts in turn. An id may go on "/kind" and ">successor".
func evidenceFrom(pairs ...string) *Evidence {
	var sources []Source
	for i := 0; i < len(pairs); i += 2 {
		id, successor, _ := strings.Cut(pairs[i], ">")
		id, kind, _ := strings.Cut(id, "/")
		sources = append(sources, Source{ID: id, Kind: kind, SupersededBy: successor, Document: document.FromText(pairs[i+1])})
	}
	return NewEvidence(sources)
}

// wantTraces takes drafts, each with the figures that are not simply traced.
func wantTraces(t *testing.T, e *Evidence, rules Rules, drafts map[string]string) {
	t.Helper()
	for draft, want := range drafts {
		var got, why []string
		for _, trace := range e.Trace(document.FromText(draft), nil, rules).Traces() {
			if trace.Status != Traced {
				got, why = append(got, trace.Text+" "+string(trace.Status)), append(why, trace.Message+trace.Working)
			}
		}
		if joined := strings.Join(got, "; "); joined != want {
			t.Errorf("%s\n got %s %q\nwant %s", draft, joined, why, want)
		}
	}
}

func TestProse(t *testing.T) {
	wantTraces(t, evidenceFrom("survey", `The scheme costs £4,213,000 and serves 12,480 customers over 18.5 km of cable.
Losses fell 3.5% and the margin rose 2 percentage points. Work starts on 5 March 2026 at 14:30 and takes 24 months.
There are twelve substations. The lowest temperature was -5 °C. The pump costs 1.234,56 €.`), Rules{}, map[string]string{
		"It costs £4.2m, or £4.21 million, or £4,213k.":                     "",
		"It costs about £4m, over £4 million, and under £4.3m.":             "",
		"It costs between £5m and £6m.":                                     "£5m untraced; £6m untraced",
		"It costs £4.3m.":                                                   "£4.3m untraced",
		"It costs £4.2bn.":                                                  "£4.2bn untraced",
		"It costs $4.2m.":                                                   "$4.2m untraced",
		"It costs over £4.3m.":                                              "£4.3m untraced",
		"It costs less than £4m.":                                           "£4m untraced",
		"It costs four million pounds.":                                     "",
		"It serves about 12,500 customers, or more than 12,000 customers.":  "",
		"It serves over 10,000 customers.":                                  "",
		"It serves 12,840 customers.":                                       "12,840 untraced",
		"It serves 4.2 million customers.":                                  "4.2 million untraced",
		"The cable is 18,500 metres, or 11.5 miles, long.":                  "",
		"The cable is 18.5 miles long.":                                     "18.5 miles untraced",
		"Losses fell 3.5 per cent, and the margin rose 200 basis points.":   "",
		"Losses fell 3.5 percentage points.":                                "3.5 percentage points untraced",
		"Losses rose 3.5%.":                                                 "3.5% untraced",
		"The margin rose 2%.":                                               "2% untraced",
		"Work starts on March 5, 2026 (2026-03-05) at 2:30 pm for 2 years.": "",
		"Work starts in March 2026.":                                        "",
		"Work starts on 6 March 2026 at 2:30 am.":                           "6 March 2026 untraced; 2:30 am untraced",
		"Work starts in 2027.":                                              "2027 untraced",
		"There are 12 substations.":                                         "",
		"There are fourteen substations.":                                   "fourteen untraced",
		"There are three substations.":                                      "three untraced",
		"One reason is the three-phase supply.":                             "",
		"The lowest temperature was 5 °C.":                                  "5 °C untraced",
		"The lowest temperature was 23 °F.":                                 "",
		"The pump costs €1,234.56.":                                         "",
		"1. See section 7.3 and Table 9.\n2. It saves [GAP: 2031 figure].":  "",
		"It is sound.[^1]\n\n[^1]: It saves £77,000.":                       "£77,000 untraced",
	})
}

const costs = `Table 1: Cost of the works (£000)

| Item | 2025/26 | 2026/27 | Length (km) | Units |
|---|---|---|---|---|
| Cable | 1,250 | 1,500 | 18 | 40 |
| Transformers | 830 | 910 | | 3 (2 spare) |
| Civil works | 420 | 365 | 7 | 12 |
| Disposals | (55) | (60) | | |
| Total | 2,445 | 2,715 | 25 | |
`

func TestTables(t *testing.T) {
	wantTraces(t, evidenceFrom("costs", costs), Rules{}, map[string]string{
		"Cable costs £1.25m in 2025/26 and £1,500,000 in 2026/27.":         "",
		"Cable costs £1.5m in 2025/26.":                                    "£1.5m misplaced",
		"Cable costs £830,000.":                                            "£830,000 misplaced",
		"Cable costs £1,250 million.":                                      "£1,250 million untraced",
		"Cable costs €1.25m.":                                              "€1.25m untraced",
		"Transformers cost £830k and civil works £420k.":                   "",
		"Transformers cost £420k and civil works £830k.":                   "£420k misplaced; £830k misplaced",
		"Transformers and civil works cost £830k and £420k respectively.":  "",
		"The cable replacement will cost £2.445m in total in 2025/26.":     "",
		"There are 18 km of cable, and 3 transformers, of which 2 spare.":  "",
		"There are 7 km of cable.":                                         "7 km misplaced",
		"Disposals bring in £55k.":                                         "",
		"Civil works were -£420k.":                                         "-£420k untraced",
		"| Item | 2025/26 (£m) |\n|-|-|\n| Cable | 1.25 |":                 "",
		"| Item | 2026/27 (£m) |\n|-|-|\n| Cable | 1.25 |":                 "1.25 misplaced",
		"| Item | £m |\n|-|-|\n| Transformers | 0.42 |":                    "0.42 misplaced",
		"| Item | £m |\n|-|-|\n| Cable | 1,250 |":                          "1,250 untraced",
		"| No. | Item | £000 |\n|-|-|-|\n| 1 | Cable | 1,250 (was 990) |":  "990 untraced",
		"| Item | £k |\n|-|-|\n| Cable | 1,250 |\n| Civil works | 420 |\n": "",
	})
}

func TestWaysOfHeadingAScale(t *testing.T) {
	for _, heading := range []string{
		"$m", "$M", "US$m", "US$ million", "($ in millions)", "(Dollars in Millions, except per share)", "USD m", "USDm",
		"$'m", "$ mn", "(in US$ millions)", "Millions of dollars", "$ (millions)", "In millions of U.S. dollars", "cost_usd_m", "$MM",
	} {
		for _, form := range []string{"| %s | 2024 |\n|-|-|\n| Sales | 1,250 |", "| | 2024 |\n|-|-|\n| | %s |\n| Sales | 1,250 |"} {
			table := fmt.Sprintf(form, heading)
			t.Run(table, func(t *testing.T) {
				wantTraces(t, evidenceFrom("table", table), Rules{}, map[string]string{
					"Sales were $1.25bn.": "", "Sales were $1.25m.": "$1.25m untraced", "Sales were €1.25bn.": "€1.25bn untraced",
				})
			})
		}
	}
}

func TestWaysOfDeclaringAScaleApartFromItsTable(t *testing.T) {
	for _, note := range []string{
		"Sales were (in millions):", "All amounts are in millions of Canadian dollars.", "Sales ($ million)", "SALES (MILLIONS)",
		"(Amounts, except per share, in millions)", "(dollars in millions, shares in thousands)",
	} {
		t.Run(note, func(t *testing.T) {
			wantTraces(t, evidenceFrom("table", "| Sales | $1,250 |\n|-|-|\n| Costs | 980 |", "note", note), Rules{}, map[string]string{
				"Sales were $1.25bn and costs $980m.": "", "Sales were $1.25 thousand.": "$1.25 thousand untraced",
			})
		})
	}
	wantTraces(t, evidenceFrom("table", "| | 2024 |\n|-|-|\n| Sales | $1,250 |", "note", "It is in millions of homes."), Rules{}, map[string]string{
		"Sales were $1.25bn.": "$1.25bn untraced",
	})
}

func TestWordsThatNameAnotherLineInPassing(t *testing.T) {
	const table = "| $m | 2024 | 2023 | Increase |\n|-|-|-|-|\n| Turnover | 328.8 | 207.1 | 121.7 |\n| Depreciation | 41.5 | 40.2 | 1.3 |"
	wantTraces(t, evidenceFrom("table", table), Rules{}, map[string]string{
		"Turnover increased to $328.8m from $207.1m.":                   "",
		"Turnover increased by $328.8m.":                                "$328.8m misplaced",
		"Turnover was $328.8m in 2024 and $207.1m a year earlier.":      "",
		"Sales were $328.8m due to lower depreciation.":                 "",
		"Turnover increased by $121.7m in the year ended 30 June 2024.": "30 June 2024 untraced",
	})
}

func TestNumberedOptions(t *testing.T) {
	const table = "| Option | Capex (£m) | NPV (£m) |\n|-|-|-|\n| 1 Do nothing | 0.0 | (2.3) |\n| 2 Refurbish | 2.1 | 4.85 |\n| 3 Replace | 6.4 | 11.72 |"
	wantTraces(t, evidenceFrom("table", table, "note", "Net present value is £11.72 million."), Rules{}, map[string]string{
		"Option 3 has an NPV of £11.7m, which is £6.9m more than Option 2.": "£6.9m derived",
		"Of the three options, refurbishment has a capex of £2.1m.":         "three derived",
		"Option 2 has an NPV of £11.7m.":                                    "£11.7m misplaced",
		"Option 3 has a capex of £11.7m.":                                   "£11.7m misplaced",
		"Doing nothing makes a profit of £2.3m.":                            "£2.3m untraced",
	})
}

func TestMonthsAndQuartersNameLines(t *testing.T) {
	wantTraces(t, evidenceFrom("months", "| Month | Faults |\n|-|-|\n| Jan 2024 | 310 |\n| Feb 2024 | 275 |",
		"quarters", "| Region | Q1 | Q2 |\n|-|-|-|\n| North | 118 | 143 |", "mast", "The mast is 30 metres tall. It was built in FY19."), Rules{}, map[string]string{
		"There were 275 faults in February 2024.":   "",
		"There were 275 faults in January 2024.":    "275 misplaced",
		"North sold 143 in the second quarter.":     "",
		"North sold 143 in Q1.":                     "143 misplaced",
		"The 30m mast (98 feet) was built in 2019.": "",
	})
}

func TestFieldsAndTimetables(t *testing.T) {
	wantTraces(t, evidenceFrom("account", `{"seats": 400, "discount": 0.31, "unitPrice": 25, "storage_gb": 75, "score": 4.5,
"hours": {"Monday": "9:00-17:00", "Tuesday": "9:00-17:00", "Saturday": "10:00-14:00"},
"sites": [{"name": "Leeds", "qty": 14}, {"name": "York", "qty": 22}]}`), Rules{}, map[string]string{
		"You have 400 seats at a 31% discount, and 75 GB of storage.": "",
		"You have 75 seats.":                    "75 misplaced",
		"It scores 4.5 out of 5.":               "",
		"York has a quantity of 22.":            "",
		"York has a quantity of 14.":            "14 misplaced",
		"There are two sites.":                  "two derived",
		"Open 9am to 5pm Monday to Tuesday.":    "",
		"On Saturdays it opens from 9am.":       "9am misplaced",
		"It is open from 9am to 5pm every day.": "9am misplaced; 5pm misplaced",
	})
}

func TestDerived(t *testing.T) {
	wantTraces(t, evidenceFrom("costs", costs), Rules{}, map[string]string{
		"Cable costs rise by £250k from 2025/26 to 2026/27.":          "£250k derived",
		"Cable costs fall by £250k from 2025/26 to 2026/27.":          "£250k untraced",
		"Cable costs rise by 20% from 2025/26 to 2026/27.":            "20% derived",
		"Cable costs rise by 22% from 2025/26 to 2026/27.":            "22% untraced",
		"Cable is 51.1% of the total in 2025/26.":                     "51.1% derived",
		"Cable is £1.25m (51%). The remaining £1,195k is other work.": "51% derived; £1,195k derived",
		"Cable is 52.1% of the total in 2025/26.":                     "52.1% untraced",
		"Cable and transformers together cost £2.08m in 2025/26.":     "£2.08m derived",
		"Over both years, cable costs £2.75m in total.":               "£2.75m derived",
		"Cable costs £1,250k, or £69,444 per km over 18 km.":          "£69,444 derived",
		"Cable costs £1,260k and civil works £420k, £1,680k in all.":  "£1,260k untraced; £1,680k untraced",

		"| Item | £k | Share |\n|-|-|-|\n| Cable | 1,250 | 75% |\n| Civil works | 420 | 25% |\n| Total | 1,670 | 100% |": "75% derived; 25% derived; 1,670 derived; 100% derived",
		"| Item | £k |\n|-|-|\n| Cable | 1,250 |\n| Civil works | 420 |\n| Total | 1,770 |":                              "1,770 untraced",
	})
	wantTraces(t, evidenceFrom("note", `Cable costs £3m. Labour costs £2m. We need 120 poles, and a pole costs £2,500.
The margin was 40% in 2024 and 45% in 2025. Faults fell from 80 to 60. The fee is £0.10 and the levy £0.20.`), Rules{}, map[string]string{
		"Cable is £3m and labour £2m, so £5m.":                    "£5m derived",
		"Cable is £3m. Labour is £2m. The total is £5m.":          "£5m derived",
		"Cable is £3m. Labour is £2m. The total is £6m.":          "£6m untraced",
		"Cable is £3m. Labour is £2m. Land costs £5m.":            "£5m untraced",
		"Cable and labour together cost £5m.":                     "£5m derived",
		"Cable, at £3m, costs £1m more than labour, at £2m.":      "£1m derived",
		"120 poles at £2,500 each come to £300,000.":              "£300,000 derived",
		"The margin rose 5 percentage points, from 40% to 45%.":   "5 percentage points derived",
		"The margin rose 5%, from 40% to 45%.":                    "5% untraced",
		"Faults fell by 25%.":                                     "25% derived",
		"Faults fell by 20, from 80 to 60.":                       "20 derived",
		"The fee of £0.10 and the levy of £0.20 add up to £0.30.": "£0.30 derived",
	})
}

func TestSubjectsInProse(t *testing.T) {
	wantTraces(t, evidenceFrom("note", "The cable costs £4.2m. The transformer costs £1.1m. Demand was 41 MW in 2024 and 44 MW in 2025."), Rules{}, map[string]string{
		"The transformer costs £1.1m.": "",
		"The transformer costs £4.2m.": "£4.2m misplaced",
		"The new line costs £4.2m.":    "",
		"Demand was 41 MW in 2025.":    "41 MW misplaced",
		"In 2025, demand was 44 MW.":   "",
	})
}

func TestAValueThatMuchEvidenceHoldsByChanceIsNotTraced(t *testing.T) {
	var text strings.Builder
	for i := range 500 {
		fmt.Fprintf(&text, "Feeder F%d was loaded to %d%% last winter.\n\n", i, i%100)
	}
	wantTraces(t, evidenceFrom("log", text.String(), "note", "Overhead lines suffer 12% of the faults."), Rules{}, map[string]string{
		"Feeder F137 was loaded to 37% last winter.":       "",
		"Some 12% of all trouble is on the overhead side.": "",
		"Customer complaints will shrink by 37%.":          "37% misplaced",
	})
}

func TestCitedFigures(t *testing.T) {
	e := evidenceFrom("S1", "The cable costs £4.2m.", "S2", "It serves 900 homes.", "plan.pdf", "Demand is 44 MW.")
	wantTraces(t, e, Rules{}, map[string]string{
		"It costs £4.2m [S1] and serves 900 homes [S2].":     "",
		"It costs £4.2m [S2] and serves 900 homes [S1].":     "£4.2m miscited; 900 miscited",
		"It costs £4.2m and serves 900 homes. [S1, S2]":      "",
		"It costs £4.2m and serves 900 homes [S1][S2].":      "",
		"It costs £4.2m. It serves 900 homes [S2].":          "£4.2m miscited",
		"It costs £4.2m [S1]. It serves 900 homes.":          "",
		"It costs £4.2m [S9].":                               "£4.2m miscited",
		"It costs £4.2m [plan, p. 12].":                      "£4.2m miscited",
		"It costs £4.2m (Source: plan.pdf).":                 "£4.2m miscited",
		"It costs £4.2m.[^a]\n\n[^a]: S2, page 3":            "£4.2m miscited",
		"It costs [£4.9m].":                                  "£4.9m untraced",
		"| Item | Cost |\n|-|-|\n| Cable [S2] | £4.2m |":     "£4.2m miscited",
		"| A | B |\n|-|-|\n| Cable | £4.2m |\n\nSource: S2.": "£4.2m miscited",
	})
	wantTraces(t, e, Rules{Citations: []*regexp.Regexp{regexp.MustCompile(`<<(\w+)>>`)}, MustCite: true}, map[string]string{
		"It costs £4.2m <<S1>>.":                      "",
		"It costs £4.2m.":                             "£4.2m uncited",
		"It costs £4.2m <<S1>>. It serves 900 homes.": "900 uncited",
		"It costs £4.2m <<nothing>>.":                 "£4.2m miscited",
	})
}

func TestTraceGivesPlacesInCodePoints(t *testing.T) {
	traces := evidenceFrom("costs", costs).Trace(document.FromText("£ — Cable costs £0.83m."), nil, Rules{}).Traces()
	want := `£0.83m is given for something else, in costs, table 1, row "Transformers", column "2025/26"; ` +
		`costs, table 1, row "Cable", column "2025/26" has 1,250 (£ thousand)`
	if got := traces[0]; got.Start != 16 || got.End != 22 || got.Message != want {
		t.Fatalf("got %+v", got)
	}
	if near := traces[0].Nearest; string([]rune(costs)[near.Start:near.End]) != "1,250" || !strings.HasPrefix(near.Excerpt, "| Cable") {
		t.Errorf("the nearest is %+v", near)
	}
}

func TestUnreadEvidenceLeavesAFigureUnchecked(t *testing.T) {
	e := NewEvidence([]Source{{ID: "scan.pdf"}, {ID: "note", Document: document.FromText("The cable costs £4.2m.")}})
	wantTraces(t, e, Rules{}, map[string]string{
		"It costs £4.2m and saves £9m.": "£9m unchecked",
		"It saves £9m [note].":          "£9m untraced",
	})
}

func TestWithNoEvidenceOnlyAnInputWithAmountsCanFaultAFigure(t *testing.T) {
	for input, want := range map[string]Status{"What did it cost in 2024?": Unchecked, "Summarise: it cost £8m.": Untraced, "It cost £9m.": Traced} {
		if got := evidenceFrom().Trace(document.FromText("It cost £9m."), document.FromText(input), Rules{}).Traces()[0]; got.Status != want {
			t.Errorf("given %q, got %+v", input, got)
		}
	}
}
