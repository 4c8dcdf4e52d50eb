package figure

import (
	"strings"
	"testing"

	"holdfast/internal/document"
)

// wantFindings takes drafts, each with the text of its findings, or their messages where they have no text.
func wantFindings(t *testing.T, audit func(*document.Document) Audit, drafts map[string]string) {
	t.Helper()
	for draft, want := range drafts {
		var got, why []string
		for _, finding := range audit(document.FromText(draft)).Findings {
			if why = append(why, finding.Message); finding.Text == "" {
				finding.Text = finding.Message
			}
			got = append(got, finding.Text)
		}
		if joined := strings.Join(got, "; "); joined != want {
			t.Errorf("%s\n got %s %q\nwant %s", draft, joined, why, want)
		}
	}
}

func TestConsistent(t *testing.T) {
	const table = "\n\n| Item | Cost (£m) |\n|-|-|\n| Cable | 3.1 |\n| Labour | 1.1 |\n| Total | 4.2 |\n"
	const byYear = "\n\n| | 2024 | 2025 |\n|-|-|-|\n| Peak demand (MW) | 41 | 44 |\n"
	wantFindings(t, func(doc *document.Document) Audit { return evidenceFrom().Consistent(doc, Rules{}) }, map[string]string{
		"The total cost is £4.2m. The project will cost £4.5m.":                         "£4.5m",
		"The total cost is £4,213,000. The project will cost about £4.2m.":              "",
		"The total cost is £4.2m. The project will cost over £3m.":                      "",
		"The total cost is £4.2m.\n\nAs noted above, the total cost of £4.6m is fair.":  "£4.6m",
		"The total project cost is £4.2m. We request a total project cost of £4.8m.":    "£4.8m",
		"The cable costs £3.1m. Labour costs £1.1m.":                                    "",
		"The cable costs £3.1m. The northern cable costs £1.1m.":                        "",
		"Peak demand is 41 MW in 2024. Peak demand is 44 MW in 2025.":                   "",
		"Peak demand is 41 MW in 2024. In 2024, peak demand reached 44 MW.":             "44 MW",
		"Peak demand is 41 MW. Peak demand is 0.041 GW.":                                "",
		"We will replace 42 poles. In all, 45 poles will be replaced.":                  "45",
		"The scheme serves 12,000 customers. The scheme serves 13,500 customers.":       "13,500",
		"Revenue was £3m in March 2024. Revenue was £4m in April 2024.":                 "",
		"Upkeep costs £2m a year. Upkeep costs £10m.":                                   "",
		"The cable costs £3.1m. The cable previously cost £2.8m.":                       "",
		"The cable costs £3.1m. If it is delayed, the cable costs £3.5m.":               "",
		"Revenue was £9m. Revenue rose by £2m.":                                         "",
		"The cost is £3m. The cost is £2m.":                                             "",
		"Work starts on 5 March 2026. Work starts on 9 March 2026.":                     "9 March 2026",
		"## Option A\n\nThe total cost is £3m.\n\n## Option B\n\nThe total is £5m.":     "",
		"## Summary\n\nOption B costs £4m.\n\n## Option B\n\nThe total cost is £5m.":    "£5m",
		"## North site\n\nThe cable costs £3m.\n\n## South site\n\nThe cable costs £5m": "",
		"The total cost is £4.2m, and the cable costs £3.1m." + table:                   "",
		"The total cost is £4.5m." + table:                                              "4.2",
		table + "\nThe cable costs £1.1m.":                                              "£1.1m",
		table + "\n## Again" + strings.Replace(table, "3.1", "3.4", 1):                  "3.4",
		"Peak demand was 44 MW in 2025." + byYear:                                       "",
		"Peak demand was 44 MW in 2024." + byYear:                                       "41",
	})
}

func TestCurrent(t *testing.T) {
	e := evidenceFrom(
		"old>new", "The cable costs £3.8m. It serves 900 homes. Labour costs £1.5m.",
		"new", "The cable costs £4.2m, up from £3.8m. It serves 900 homes. Land costs £0.7m.")
	wantFindings(t, func(doc *document.Document) Audit { return e.Trace(doc, nil, Rules{}).Current() }, map[string]string{
		"The cable costs £4.2m and serves 900 homes.":                  "",
		"It serves 900 homes [old].":                                   "",
		"The cable costs £3.8m.":                                       "£3.8m",
		"Labour costs £1.5m.":                                          "£1.5m",
		"The earlier estimate for labour was £1.5m.":                   "",
		"Previously, labour cost £1.5m.":                               "",
		"The cable has risen from £3.8m to £4.2m, a rise of £0.4m.":    "",
		"Labour is £1.5m and land £0.7m, which together make £2.2m.":   "£1.5m; £2.2m",
		"Labour now costs £1.5m, which replaces the original figures.": "£1.5m",
	})
}

func TestAuthoritative(t *testing.T) {
	e := evidenceFrom(
		"costs/workbook", "| Item | £m |\n|-|-|\n| Cable | 4.2 |\n| Land | 0.7 |",
		"memo/email", "Labour costs £1.5m and the cable £4.2m. Peak demand is 47 MW. The plant gives 12 MW.",
		"outlook/forecast", "Peak demand is 44 MW.")
	rules := []Authority{NewAuthority("cost", []string{"workbook"}), NewAuthority("peak demand", []string{"forecast"})}
	wantFindings(t, func(doc *document.Document) Audit { return e.Trace(doc, nil, Rules{}).Authoritative(rules) }, map[string]string{
		"The cable costs £4.2m, and peak demand is 44 MW.": "",
		"The plant gives 12 MW.":                           "",
		"Cable and land together cost £4.9m.":              "",
		"Labour costs £1.5m.":                              "£1.5m",
		"Peak demand is 47 MW.":                            "47 MW",
		"Fencing costs £9.9m.":                             "£9.9m",
	})
	byUnit := []Authority{NewAuthority("MW", []string{"outlook"})}
	wantFindings(t, func(doc *document.Document) Audit { return e.Trace(doc, nil, Rules{}).Authoritative(byUnit) }, map[string]string{
		"Peak demand is 44 MW, and the plant gives 12 MW for £1.5m.": "12 MW",
	})
}

func TestCites(t *testing.T) {
	e := evidenceFrom(
		"policy", "# Refunds\n\n4.1 Refunds take ten days, but see clause 9.9.\n\n4.2 Faulty goods: (a) repair; (b) replace.",
		"terms-2019>policy", "Clause 7: No refunds.", "S1", "A survey.")
	cites := func(expected Expected) func(*document.Document) Audit {
		return func(doc *document.Document) Audit { return e.Cites(doc, Rules{}, expected) }
	}
	wantFindings(t, cites(Expected{}), map[string]string{
		"Yes [policy], [S1], [policy §4.2] and [policy, clause 4.1].": "",
		"Under clause 4.2(b) we replace it [sic].":                    "",
		"See [the shop](https://example.com) [policy]. [GAP: date]":   "",
		"# 3 Costs\n\nSee section 3 [S1].":                            "",
		"Under clause 4.3 we replace it.":                             "clause 4.3",
		"Under clause 4.2(c) we replace it.":                          "clause 4.2(c)",
		"Under clause 9.9 we replace it.":                             "",
		"Under clause 7 there are no refunds.":                        "clause 7",
		"No [terms-2019], [S2], [handbook], [policy §5].":             "[terms-2019]; [S2]; [handbook]; [policy §5]",
		"Yes [S1, handbook].":                                         "[S1, handbook]",
		"Trust me.":                                                   "it cites nothing",
	})
	wantFindings(t, cites(Expected{Names: []string{"4.2"}}), map[string]string{
		"See clause 4.2(a) [S1].": "",
		"See [policy §4.2].":      "",
		"See clause 4.1.":         "expected a citation of 4.2, but it cites clause 4.1",
	})
	wantFindings(t, cites(Expected{Names: []string{"policy"}, Only: true}), map[string]string{
		"See clause 4.1.":    "",
		"See [policy] [S1].": "[S1]",
	})
}
