package figure

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"holdfast/internal/document"
)

func TestLooserDeclarationsOfAScale(t *testing.T) {
	for _, note := range []string{
		"Expressed in US $000's except share amounts", "All figures $'000", "Amounts shown are $000s.", "Stated in USD thousand",
		"Thousands of dollars", "(unaudited, thousands)", "Sales by region, $000", "(US$ in thousands)", "Values are in '000",
		"(All amounts in US$ thousands, unless otherwise stated)", "Tabular dollars in thousands", "(000s omitted)", "($000’s)",
		"(In Thousands Except Per Share Data)", "amounts in thousand", "(in 000's)", "Sales were as follows (thousands of US dollars):",
	} {
		for name, e := range map[string]*Evidence{
			"beside": evidenceFrom("table", "| | 2024 |\n|-|-|\n| Sales | $1,250 |\n| Costs | 980 |", "note", note),
			"corner": evidenceFrom("table", "| "+note+" | 2024 |\n|-|-|\n| Sales | $1,250 |\n| Costs | 980 |"),
			"above":  evidenceFrom("table", "| | "+note+" |\n|-|-|\n| | 2024 |\n| Sales | $1,250 |\n| Costs | 980 |"),
			"below":  evidenceFrom("table", "| | Year to June |\n|-|-|\n| "+note+" | 2024 |\n| Sales | $1,250 |\n| Costs | 980 |"),
			"after":  evidenceFrom("table", "| | 2024 |\n|-|-|\n| Sales | $1,250 |\n| Costs | 980 |\n\n"+note),
			"foot":   evidenceFrom("table", "| | 2024 |\n|-|-|\n| Sales | $1,250 |\n| Costs | 980 |\n| "+note+" | |"),
		} {
			t.Run(note+" "+name, func(t *testing.T) {
				wantTraces(t, e, Rules{}, map[string]string{"Sales were $1.25m and costs $980,000.": "", "Sales were $1.25bn.": "$1.25bn untraced"})
			})
		}
	}
}

func TestUntidyHeadings(t *testing.T) {
	for _, header := range []string{
		"| (In thousands) | June 30,2024 | June 30,2023 |\n|-|-|-|",
		"| | Years ended June 30 | |\n|-|-|-|\n| (In thousands of dollars, except margins) | 2024 1 | 2023 1 |",
		"| (Dollars in thousands) | Year ended June 30, | |\n|-|-|-|\n| | 2024 | 2023 vs. plan |\n| | Amount | Amount |",
		"| | 2024 | 2023 |\n|-|-|-|\n| | $'000 | |",
		"| Note 1,2 | 2024 | 2023 |\n|-|-|-|\n| | US$000 | US$000 |",
		"| | 30 June 2024 | 30 June 2023 (restated) |\n|-|-|-|\n| | $ thousand | $ thousand |",
		"| | FY24 | FY23 |\n|-|-|-|\n| $000 | | |",
		"| | Fiscal | Fiscal |\n|-|-|-|\n| | 2024(1) | 2023(2) |\n| | (in thousands) | |",
		"| | As of | |\n|-|-|-|\n| | June 30, 2024 | June 30, 2023 |\n| Assets (in thousands): | | |",
	} {
		t.Run(header, func(t *testing.T) {
			wantTraces(t, evidenceFrom("table", header+"\n| Sales | 1,250 | 1,130 |\n| Bad debts | (416) | (387) |"), Rules{}, map[string]string{
				"Sales rose from $1.13m in 2023 to $1.25m in the year ended 2024.": "",
				"Bad debts were negative $387 thousand in 2023.":                   "",
				"Sales were $1.13m in 2024.":                                       "$1.13m misplaced",
			})
		})
	}
}

func TestAPassageThatQuotesACellGivesItsTableAScale(t *testing.T) {
	const table = "| | 2024 |\n|-|-|\n| Sales | 3,988 |\n| Costs | 1,250 |"
	for note, want := range map[string]string{
		"Sales were $3,988 million.": "", "Sales were $3.99 billion.": "", "Debts were $4,711 million.": "$1,250 million untraced",
	} {
		wantTraces(t, evidenceFrom("table", table, "note", note), Rules{}, map[string]string{
			"Costs were $1,250 million.": want, "Costs were $1,250 billion.": "$1,250 billion untraced",
		})
	}
}

func TestAnotherRowInTheSentenceIsNoFaultByItself(t *testing.T) {
	const table = "| | 2024 |\n|-|-|\n| After-tax yield | 13.1% |\n| Excess return | 4.1% |\n| Raw materials | £23,363 |\n| Work in hand | £14,954 |"
	wantTraces(t, evidenceFrom("table", table), Rules{}, map[string]string{
		"A yield of 13.1% reflects an excess return of 4.1%.":      "",
		"With work in hand at £14,954, materials reached £23,363.": "",
		"The excess return was 13.1%.":                             "13.1% misplaced",
		"With work in hand at £23,363, materials reached £14,954.": "£23,363 misplaced",
	})
}

func TestPairsInADenseTable(t *testing.T) {
	row := func(name string, first int) (line string) {
		for i := range 12 {
			line += fmt.Sprintf(",%d", first+i)
		}
		return "\n" + name + line
	}
	table := "Depot,Vans,Cars,Bikes,Drivers,Clerks,Bays,Docks,Gates,Routes,Stops,Faults,Claims" + row("Leeds", 21) + row("York", 41)
	wantTraces(t, evidenceFrom("depots", table), Rules{}, map[string]string{
		"York has the larger fleet, 41 to 21.": "",
		"York has the larger fleet, 41 to 27.": "27 misplaced",
		"York's fleet is level, 41 to 41.":     "41 misplaced; 41 misplaced",
		"York has two vans.":                   "two untraced",
		"It is a tale of two cities.":          "",
	})
}

func TestASmallCountOfWhatARowCountsIsAFigure(t *testing.T) {
	wantTraces(t, evidenceFrom("stock", "| Item | Held |\n|-|-|\n| Pumps | 3 |\n| Valves | 2 |"), Rules{}, map[string]string{
		"There are three pumps.": "", "There are two pumps.": "two misplaced", "There is one pump.": "one untraced",
	})
}

func TestFiguresThatWordsImply(t *testing.T) {
	wantTraces(t, evidenceFrom("note 1", `The repair took a fortnight, and the test an hour and a half. One in four joints leaks.
The line has run since '98 and was rebuilt in 2002. The flight takes 2h 35m over 1,090 miles. The stall sells out by 11.
Feed it 3 meals a day. A week later it rained.`), Rules{}, map[string]string{
		"The repair took 14 days, and the test 90 minutes.":   "",
		"The test took 1 hour and 30 minutes.":                "",
		"The test took 1 hour and 40 minutes.":                "1 hour and 40 minutes untraced",
		"It takes a day, and half of it is spent waiting.":    "",
		"25% of the joints leak, and 35% are new.":            "35% untraced",
		"The line ran for four years, from 1998 to 2002.":     "four years derived",
		"The line ran for seven years, from 1998 to 2002.":    "seven years untraced",
		"It takes 155 minutes to fly 1,090 miles (1,754 km).": "",
		"Feed it within 24 hours.":                            "24 hours untraced",
		"Refunds come in 7 days.":                             "7 days untraced",
		"The stall sells out by 11 am, or by 10 am.":          "10 am untraced",
	})
}

func TestTheTwoRowsOfAContest(t *testing.T) {
	wantTraces(t, evidenceFrom("match", `Side,Code,Points,Q1,Q2,Q3,Q4,Wins,Losses,Fouls,Cards,Subs
Northshire,LB,31,7,10,0,14,9,4,12,1,5
Southshire,FT,20,3,7,7,3,6,8,15,2,5`), Rules{}, map[string]string{
		"Northshire had an 11-point lead.":            "11 derived",
		"Northshire had a 13-point lead.":             "13 untraced",
		"Northshire led 17-10 at the half.":           "17 derived",
		"Southshire fell to 6-8 with the loss.":       "",
		"Northshire came away with a 31-20 win.":      "",
		"Northshire had 12 fouls and a card.":         "",
		"Southshire had 15 fouls and a card.":         "a misplaced",
		"Southshire had 15 fouls and a lucky escape.": "",
		"Northshire had 12 fouls to Southshire's 15.": "",
	})
}

func TestEachDateHasItsOwnClause(t *testing.T) {
	wantTraces(t, evidenceFrom("plan", "| Milestone | Date |\n|-|-|\n| Start on site | 2027-04-06 |\n| Finish | 2027-09-30 |"), Rules{}, map[string]string{
		"Work starts on 6 April 2027 and will finish on 30 September 2027.": "",
		"Work will finish on 6 April 2027.":                                 "6 April 2027 misplaced",
	})
}

func TestNumbersAsProgramsWriteThem(t *testing.T) {
	wantTraces(t, evidenceFrom("log", `{"cost": 8.42505E+04, "leak": 1e-05, "commit": "3e5f"}`), Rules{}, map[string]string{
		"The cost is \x1b[32m84,250.50\x1b[0m, and the leak 0.00001.": "",
		"The commit is 300,000.": "300,000 untraced",
	})
}

func TestAWorkbookKnowsTheDayFromTheMonth(t *testing.T) {
	book := excelize.NewFile()
	style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: new("dd/mm/yyyy")})
	err := errors.Join(book.SetSheetRow("Sheet1", "A1", &[]any{"Step", "Due"}),
		book.SetSheetRow("Sheet1", "A2", &[]any{"Start", time.Date(2027, time.April, 6, 0, 0, 0, 0, time.UTC)}), book.SetCellStyle("Sheet1", "B2", "B2", style))
	content, _ := book.WriteToBuffer()
	plan, readErr := document.Read("plan.xlsx", content.Bytes(), document.Options{})
	if err = errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	wantTraces(t, NewEvidence([]Source{{ID: "plan", Document: plan}}), Rules{}, map[string]string{
		"The start is on 6 April 2027.": "", "The start is on 4 June 2027.": "4 June 2027 untraced",
	})
}

func TestASummaryOfAWorkbook(t *testing.T) {
	const table = "| £000 | 2025 | 2026 |\n|-|-|-|\n| Tickets | 1,842 | 1,967 |\n| Grants | 610 | 576 |\n| Visitors | 91,200 | 96,300 |"
	const summary = "| £m | 2026 |\n|-|-|\n| Tickets | 1.97 |\n| Grants | 0.58 |\n| Total | "
	wantTraces(t, evidenceFrom("forecast", table), Rules{}, map[string]string{
		summary + "2.54 |":                "2.54 derived",
		summary + "2.55 |":                "2.55 derived",
		summary + "2.56 |":                "2.56 untraced",
		"Visitors rose by 5,100 in 2026.": "5,100 derived",
		"Grants fell over the two years.": "two years derived",
		"The grant lasts for two years.":  "two years untraced",
	})
}

func TestOpeningHours(t *testing.T) {
	wantTraces(t, evidenceFrom("site", `{"hours": {"Monday": "0:00-0:00", "Tuesday": "9:00-17:00", "Wednesday": "9:00-17:00",
"Thursday": "9:00-17:00", "Friday": "9:00-19:00", "Saturday": "10:00-14:00", "Sunday": "10:00-14:00"}}`), Rules{}, map[string]string{
		"It is open Tuesday to Thursday until 5pm, on Friday until 7pm, and from 10am at weekends.": "",
		"It is open from 9am to 5pm on most days, and is closed on Mondays.":                        "",
		"It is open Tuesday to Friday until 5pm, except on Friday, when it closes at 7pm.":          "",
		"It is open Tuesday to Friday until 5pm, except on Friday, when it closes at 2pm.":          "2pm misplaced",
		"Its hours are 9 a.m.-7 p.m. (Friday) and 10 a.m.-2 p.m. (Saturday).":                       "",
		"It is open six days a week.":      "six days derived",
		"It is open at weekends from 9am.": "9am misplaced",
	})
}

func TestTurnsOfPhrase(t *testing.T) {
	wantTraces(t, evidenceFrom("note", `It is inspected every five and half years. Cure it at 250°F. There were 84 people on board the ferry.
Visits were on 8 May 2024 and 18 May 2024. Stir for 8-10 minutes. Add the stock and reduce it (about 20 minutes).`,
		"site", `{"hours": {"Monday": "9:00-17:00", "Friday": "9:00-19:00", "Saturday": "9:00-19:00"}, "audit_log": [
{"by": "Ann", "tags": {"a": 70}}, {"by": "Bo", "tags": {"b": 80}}, {"by": "Cy", "tags": {"c": 90}}]}`), Rules{}, map[string]string{
		"Inspections are five-and-a-half years apart, or 5 and a half years.":                     "",
		"Cure it at 250°F (120°C).":                                                               "",
		"Cure it at 250°F (130°C).":                                                               "130°C untraced",
		"A nurse on board the ferry helped two people.":                                           "",
		"Visits were on May 8th and 18th, before the 2024 year-end.":                              "",
		"Add the stock and stir to reduce it (about 20 minutes).":                                 "",
		"It runs from 3-phase power, and the 76ers use it.":                                       "",
		"The 9-people crew left.":                                                                 "9 untraced",
		"It takes five steps.":                                                                    "",
		"It takes five cranes.":                                                                   "five untraced",
		"It is open Monday and Friday until 5pm, with longer hours on Fridays and Saturdays.":     "",
		"It is open Monday and Friday until 5pm, and on Fridays and Saturdays stays open to 7pm.": "",
		"It is open Monday and Friday until 5pm.":                                                 "5pm misplaced",
		"There were 3 audits.":                                                                    "3 derived",
		"There were 4 audits.":                                                                    "4 untraced",
	})
}
