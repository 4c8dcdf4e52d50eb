package web

import (
	"net/http"
	"slices"
	"strings"

	"holdfast/internal/production"
	"holdfast/internal/record"
)

const (
	weeksShown      = 52
	errorTypesShown = 6
)

type productionView struct {
	*production.Trend
	Verdict verdict
	Charts  []*chart
	Recent  []production.Week // newest first
}

func (v *Viewer) productionPage(*http.Request) (*page, error) {
	trend, err := v.engine.Trend()
	if err != nil {
		return nil, err
	}
	weeks := trend.Weeks[max(0, len(trend.Weeks)-weeksShown):]
	view := &productionView{Trend: trend, Verdict: productionVerdict(trend), Recent: slices.Clone(weeks)}
	slices.Reverse(view.Recent)
	for _, name := range slices.Concat(production.Outcomes, []string{production.Clarify, production.Fallback, production.Failed}) {
		view.chart(name, weeks, func(w production.Week) map[string]production.Rate { return w.Rates })
	}
	for _, name := range trend.ErrorTypes[:min(len(trend.ErrorTypes), errorTypesShown)] {
		view.chart(name, weeks, func(w production.Week) map[string]production.Rate { return w.Errors })
	}
	return &page{Title: "Production", Section: "production", template: "production", data: view}, nil
}

func productionVerdict(trend *production.Trend) verdict {
	switch {
	case len(trend.Alarms) > 0:
		v := verdict{Status: record.Fail}
		var names []string
		for _, alarm := range trend.Alarms {
			names, v.Lines = append(names, alarm.Rate), append(v.Lines, sentence(alarm.Headline())+".")
		}
		if blind := trend.Alarms[0].BlindSpot(); blind != "" {
			v.Lines = append(v.Lines, sentence(strings.ToLower(blind))+".")
		}
		v.Title = "Rising in production: " + strings.Join(names, ", ")
		return v
	case len(trend.Weeks) < 2:
		return verdict{Status: record.Unmeasured, Title: "One week has nothing to be compared with yet"}
	case len(trend.Warnings) > 0:
		return verdict{Status: record.Unmeasured, Title: "No rate is known to have risen"}
	}
	return verdict{record.Pass, "No rate has risen", []string{"Each is within chance of its earlier weeks, or below."}}
}

func (v *productionView) chart(name string, weeks []production.Week, rates func(production.Week) map[string]production.Rate) {
	c := &chart{Title: sentence(name) + " rate"}
	alarm := slices.IndexFunc(v.Alarms, func(a production.Alarm) bool { return a.Rate == name })
	for _, week := range weeks {
		p := point{Title: week.Week + ": not measured", Release: len(week.Releases) > 0}
		if rate, measured := rates(week)[name]; measured && rate.Of > 0 {
			p.Value, p.Low, p.High, p.Title = &rate.Rate, rate.Interval[0], rate.Interval[1], week.Week+": "+rate.String()
			p.Marked = alarm >= 0 && week.Week >= v.Alarms[alarm].Since
			c.Latest, c.Note = grouped(rate.Count)+" of "+grouped(rate.Of), "in "+week.Week
		}
		c.Points = append(c.Points, p)
	}
	if c.Latest != "" {
		c.Alarm, c.From, c.To = alarm >= 0, weeks[0].Week, weeks[len(weeks)-1].Week
		c.lay(wholePercent, true)
		v.Charts = append(v.Charts, c)
	}
}
