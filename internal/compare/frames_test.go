package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"holdfast/internal/metric"
	"holdfast/internal/record"
)

var marksByLetter = map[byte]*record.Marks{
	'+': {Status: record.Pass, State: record.Done}, '-': {Status: record.Fail, State: record.Done}, '?': {Status: record.Unmeasured, State: record.Outage},
}

// sideOf has a case for each word, and a sample for each letter: + passed, - failed and ? was unmeasured.
func sideOf(words ...string) Side {
	var set metric.Set
	for i, word := range words {
		c := &record.Case{ID: fmt.Sprint("c", i)}
		set.Cases = append(set.Cases, c)
		for index := range len(word) {
			set.Scores = append(set.Scores, record.Score{Case: c.ID, Index: index, Marks: marksByLetter[word[index]]})
		}
	}
	return Side{Frame: metric.NewFrame(set)}
}

// drawnWords draws samples of cases that pass at these rates.
func drawnWords(rates []float64, samples int, random *rand.Rand) []string {
	words := make([]string, len(rates))
	for i, rate := range rates {
		word := make([]byte, samples)
		for j := range word {
			if word[j] = '-'; random.Float64() < rate {
				word[j] = '+'
			}
		}
		words[i] = string(word)
	}
	return words
}

func mustCompare(tb interface{ Fatal(...any) }, a, b Side, primary string, rule Rule) *Result {
	r, err := Compare(a, b, primary, rule)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func passRate(a, b []string, rule Rule) *Metric {
	m, _ := NewPair(sideOf(a...).Frame, sideOf(b...).Frame).Test(metric.PassRate, rule)
	return m
}

func near(tb testing.TB, what string, got, want float64) {
	tb.Helper()
	if !(math.Abs(got-want) <= 1e-9) {
		tb.Errorf("%s = %v, want %v", what, got, want)
	}
}
