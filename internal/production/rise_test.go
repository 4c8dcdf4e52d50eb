package production

import (
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"holdfast/internal/record"
	"holdfast/internal/stats"
)

const firstWeek = record.Week(2900)

// freshSeeds played no part in choosing the alarm's levels, which were tuned on seeds 0 to 26. Whoever tunes them again
// must measure on others.
const freshSeeds = 7_401_000

// simulate gives the share of histories, of 1,000 items a week, in which a report read each week raises an alarm. The
// chances are of an override, and optionally of an escalation and a complaint.
func simulate(trials, history int, steady []float64, weeks int, then []float64) (share float64) {
	random := stats.NewRand(freshSeeds + uint64(history))
	for range trials {
		rates, alarmed := make([][]count, len(steady)), false
		for week := 0; week < history+weeks && !alarmed; week++ {
			chances := then
			if week < history {
				chances = steady
			}
			for i, chance := range chances {
				rates[i] = append(rates[i], count{int(distuv.Binomial{N: 1000, P: chance, Src: random}.Rand()), 1000})
				alarmed = alarmed || week >= history && findRise(rates[i], alarmLevel*outcomesShare/float64(len(rates))) != nil
			}
		}
		if alarmed {
			share += 1 / float64(trials)
		}
	}
	return share
}

func TestASteadyRateRarelyAlarms(t *testing.T) {
	for _, chances := range [][]float64{{0.05}, {0.05, 0.02, 0.005}} {
		for _, history := range []int{0, 26} {
			share := simulate(2000, history, chances, 26, chances)
			t.Logf("rates %v after %d weeks: an alarm in %.1f%% of half-years", chances, history, 100*share)
			if share >= 0.05 {
				t.Fail()
			}
		}
	}
}

func TestARiseToEightPercentIsCaughtInTwoWeeks(t *testing.T) {
	for _, c := range []struct {
		history int
		others  []float64
	}{{4, nil}, {8, nil}, {26, nil}, {8, []float64{0.02, 0.005}}, {26, []float64{0.02, 0.005}}} {
		share := simulate(2000, c.history, append([]float64{0.05}, c.others...), 2, append([]float64{0.08}, c.others...))
		t.Logf("after %d weeks, beside %v: caught %.1f%% of the time", c.history, c.others, 100*share)
		if share < 0.9 {
			t.Fail()
		}
	}
}

func weeksOf(items int, events ...int) History {
	h := History{Counts: map[record.ItemKind]int{}}
	for i, n := range events {
		week := firstWeek + record.Week(i)
		h.Counts[record.ItemKind{Week: week, Outcome: record.Override}], h.Counts[record.ItemKind{Week: week}] = n, items-n
	}
	return h
}

func TestAnAlarmLastsAsLongAsTheRise(t *testing.T) {
	for name, c := range map[string]struct {
		history History
		since   string
	}{
		"still up":        {weeksOf(1000, 50, 48, 52, 50, 80, 82, 79, 81, 80, 78, 83, 80, 81, 79), "2025-W35"},
		"mended":          {weeksOf(1000, 50, 48, 52, 50, 100, 110, 105, 50, 49), ""},
		"fallen":          {weeksOf(1000, 80, 80, 80, 80, 40, 40), ""},
		"one week":        {weeksOf(1000, 900), ""},
		"usual wobble":    {weeksOf(100_000, 5000, 5400, 4700, 5300, 4800, 5350, 4650, 5200, 4800, 5450), ""},
		"beyond a wobble": {weeksOf(100_000, 5000, 5400, 4700, 5300, 4800, 5350, 4650, 5200, 4800, 8000), "2025-W40"},
	} {
		since := ""
		if alarms := Summarize(c.history).Alarms; len(alarms) > 0 {
			since = alarms[0].Since
		}
		if since != c.since {
			t.Errorf("%s: an alarm since %q, want %q", name, since, c.since)
		}
	}
}

func TestTheGateIsBlamedOnlyWhenItStayedGreen(t *testing.T) {
	during := (firstWeek + 4).Start().Add(time.Hour)
	for want, gates := range map[bool][]Gate{
		true:  {{firstWeek.Start(), false}, {during, true}},
		false: {{during, true}, {during, false}},
	} {
		h := weeksOf(1000, 50, 50, 50, 50, 120)
		h.Gates, h.Releases = gates, []Release{{"abc", during}}
		trend := Summarize(h)
		if alarm := trend.Alarms[0]; alarm.GateGreen != want || (alarm.BlindSpot() != "") != want || len(trend.Weeks[4].Releases) != 1 {
			t.Errorf("got %+v", trend)
		}
	}
}
