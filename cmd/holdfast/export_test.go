package main

import (
	"bufio"
	"encoding/csv"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"holdfast/internal/record"
	"holdfast/internal/stats"
)

func init() {
	programs["helpdesk"] = exportMain
	commands["replaceall"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(ts.ReadFile(args[0]), args[1], args[2])), 0o666))
	}
}

// supportExport is a seeded help-desk history that ends with last week.
type supportExport struct {
	rows, weeks int
	risenWeeks  int // in which the override rate is 15%, not 5%
	messy       bool
}

// exportMain is the program `helpdesk FILE`.
func exportMain() {
	var e supportExport
	flag.IntVar(&e.rows, "rows", 5000, "")
	flag.IntVar(&e.weeks, "weeks", 20, "")
	flag.IntVar(&e.risenWeeks, "risen", 0, "")
	flag.BoolVar(&e.messy, "messy", false, "")
	flag.Parse()
	if err := e.save(flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (e supportExport) save(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	out := bufio.NewWriter(file)
	if err := e.write(out); err != nil {
		return err
	}
	return out.Flush()
}

func (e supportExport) write(out io.Writer) error {
	rows, random := csv.NewWriter(out), stats.NewRand(8)
	header := []string{"id", "time", "outcome", "input", "output", "route", "value", "corrected"}
	if e.messy {
		rows.Comma, rows.UseCRLF = ';', true
		_, _ = fmt.Fprint(out, "\ufeffHelp desk export;;;;;;;\r\n\r\n")
		header = []string{"Ticket", "Created at", "Status", "Message", "Reply", "Route", "Order value", "Agent reply"}
	}
	_ = rows.Write(header)
	start := (record.WeekOf(time.Now()) - record.Week(e.weeks)).Start()
	for i := range e.rows {
		week := i * e.weeks / e.rows
		row := e.row(random, start.Add(time.Duration(week*168+random.IntN(168))*time.Hour), week >= e.weeks-e.risenWeeks)
		if e.messy {
			row[0] = fmt.Sprintf("%05d", i+1)
		}
		if _ = rows.Write(row); e.messy && i%500 == 499 {
			_ = rows.Write(row)
			_ = rows.Write(make([]string, len(row)))
		}
	}
	rows.Flush()
	return rows.Error()
}

func (e supportExport) row(random *rand.Rand, when time.Time, risen bool) []string {
	pick := func(words string) string {
		list := strings.Split(words, "|")
		return list[random.IntN(len(list))]
	}
	route := pick("refund|refund|delivery|delivery|delivery|warranty|clarify")
	message := fmt.Sprintf("%s %s %s %s, %s", pick("Hello,|Hi.|Urgent:|Sorry,|Quick question:|Good morning."),
		map[string]string{"refund": "refund my", "delivery": "where is my", "warranty": "repair my", "clarify": "about the"}[route],
		pick("red|blue|oak|steel|small|large|folding|spare|new|old|glass|wool"),
		pick("kettle|desk|lamp|chair|rug|shelf|mirror|heater|tent|stool|clock|fan|sofa|oven"),
		pick("ordered last week|bought in store|a gift for my son|for the office|paid by voucher|from the sale"))
	if random.IntN(4) == 0 {
		message += pick(". Write to jo.bloggs@mail.test|. Call +44 7700 900123|. Card 4111 1111 1111 1111")
	}
	outcome, corrected, overrides := "ok", "", map[bool]float64{false: 0.05, true: 0.15}[risen]
	switch chance := random.Float64(); {
	case chance < overrides:
		outcome, corrected = "override", "A person will handle your "+route+" today."
	case chance < overrides+0.02:
		outcome = "escalation"
	case chance < overrides+0.025:
		outcome = "complaint"
	}
	id, value := fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64()), fmt.Sprintf("%.2f", math.Exp(4+random.NormFloat64()))
	if random.IntN(400) == 0 {
		route, value = pick("legal|press|"+route), pick("|"+value)
	}
	if !e.messy {
		return []string{id, when.Format(time.RFC3339), outcome, message, "We are on it: " + route + ".", route, value, corrected}
	}
	status := map[string]string{"ok": pick("Sent|sent "), "override": "Edited", "escalation": "ESCALATED", "complaint": "Complaint"}[outcome]
	return []string{id, when.Format("02/01/2006 15:04"), status, message, "We are on it: " + route + ".", route, strings.Replace(value, ".", ",", 1), corrected}
}
