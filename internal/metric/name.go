package metric

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// The metrics of a whole sample. A check's metrics are named <check>.<metric>.
const (
	PassRate    = "pass_rate"
	CostPerCase = "cost_per_case"
	Latency     = "latency_ms"
	Level       = "level"
	Findings    = "findings" // only as <check>.findings
)

// Measurements names the metrics of a delivered file.
var Measurements = []string{"words", "sections", "tables", "gaps"}

// Direction says which way a metric should move.
type Direction string

// The directions. That of a metric with an unfamiliar name is empty.
const (
	Higher Direction = "higher"
	Lower  Direction = "lower"
)

// UnmarshalText accepts the two directions.
func (d *Direction) UnmarshalText(text []byte) error {
	if *d = Direction(text); d.Sign() == 0 {
		return fmt.Errorf("better is higher or lower, not %q", text)
	}
	return nil
}

// Sign is 1 when higher is better, -1 when lower is, and 0 when that is not known.
func (d Direction) Sign() float64 {
	switch d {
	case Higher:
		return 1
	case Lower:
		return -1
	}
	return 0
}

var (
	shareWords  = []string{"accuracy", "precision", "recall", "f1", "ndcg", "mrr", "map"}
	higherWords = []string{"pass", Level, "score", "agreement", "coverage", "traced", "answered", "delivered", "success"}
	lowerWords  = []string{
		Findings, "cost", "latency", "misses", "errors", "error", "failures", "defects", "rank", "tokens", "untraced", "missing", "blame",
		"unanswered", "empty", "repeated",
	}
)

func hasWord(name string, choices []string) bool {
	own := name[strings.LastIndex(name, ".")+1:]
	words := strings.FieldsFunc(strings.ToLower(own), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(choices, word) })
}

// IsShare tells from a metric's name whether it runs from 0 to 1, with 1 the best.
func IsShare(name string) bool { return hasWord(name, shareWords) }

// Kinds of check whose own metrics are named by the user, so that the words in them say nothing.
const (
	defectsKind  = "defects"  // counts of findings, by defect and by severity
	diagnoseKind = "diagnose" // the share of samples that ended at each leaf
)

// isUsers reports whether a kind of check passes on numbers of the user's own, whose range is not known.
func isUsers(kind string) bool { return kind == "expr" || kind == "command" }

// IsFraction tells from a metric's name whether it runs from 0 to 1, whichever end is the better.
func IsFraction(name string) bool { return IsShare(name) || hasWord(name, []string{"rate", "share"}) }

// Better tells from a metric's name which way is better. It takes a check to have the default name, which is its kind.
func Better(name string) Direction {
	if check, own, found := strings.Cut(name, "."); found {
		return betterOwn(check, own)
	}
	return betterByWords(name)
}

// betterOwn is the direction of one of a check's metrics.
func betterOwn(kind, name string) Direction {
	switch {
	case name == PassRate, kind == diagnoseKind && name == "correct":
		return Higher
	case kind == diagnoseKind && strings.HasPrefix(name, "correct"): // it falls when samples move to a better leaf, too
		return ""
	case kind == defectsKind || kind == diagnoseKind:
		return Lower
	}
	return betterByWords(name)
}

func betterByWords(name string) Direction {
	switch {
	case IsShare(name):
		return Higher
	case hasWord(name, lowerWords):
		return Lower
	case hasWord(name, higherWords):
		return Higher
	}
	return ""
}

// Canonical expands the short names that people type for cost and latency.
func Canonical(name string) string {
	switch name {
	case "cost":
		return CostPerCase
	case "latency":
		return Latency
	}
	return name
}

// Complete gives a name its check, when it is not itself known and only one check has such a metric.
func Complete(name string, known []string) string {
	longer := slices.DeleteFunc(slices.Clone(known), func(full string) bool { return !strings.HasSuffix(full, "."+name) })
	if len(longer) != 1 || slices.Contains(known, name) {
		return name
	}
	return longer[0]
}

// IsRate reports whether a metric is a share of samples or cases that passed.
func IsRate(name string) bool {
	return name == PassRate || strings.HasSuffix(name, "."+PassRate) || strings.HasPrefix(name, "pass^") || strings.HasPrefix(name, "pass@")
}
