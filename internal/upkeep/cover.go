package upkeep

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"holdfast/internal/personal"
	"holdfast/internal/record"
	"holdfast/internal/stats"
)

const (
	fewestOfAKind = 3
	mostKeywords  = 20
	resembles     = 0.4 // the likeness from which a case stands for a failure
	mostCompared  = 50  // failures of one kind, and cases that share one word
)

// failure is a production item that went wrong.
type failure struct {
	*candidate
	words  wordSet
	errors []string
}

// failureKind is some failures with something in common.
type failureKind struct {
	name     string // ends "12 failures …"
	route    string
	keyword  string
	failures []*failure
}

type coverage struct {
	failures      []*failure
	ordinary, all vocabulary // of the items that did not fail, and of both

	words   []wordSet // of each case
	routes  []string
	labels  map[string]bool // the items and routes that cases name
	sharing map[string][]int
}

// FindUncovered sorts the failures of the history's last ninety days into kinds, by route, by type of error and by the
// words that set them apart, and reports each kind that no case resembles.
func (l *Lint) FindUncovered(items Items, latest time.Time, grades []record.ItemGrade, cases []*record.Case) error {
	c := &coverage{labels: map[string]bool{}, sharing: map[string][]int{}}
	if err := c.read(items, latest.AddDate(0, 0, -recentDays), grades); err != nil || len(c.failures) == 0 {
		return err
	}
	for i, cs := range cases {
		c.words, c.routes = append(c.words, givenWords(cs)), append(c.routes, metaOf(cs, "route"))
		for _, word := range c.words[i] {
			c.sharing[word] = append(c.sharing[word], i)
		}
		for _, label := range append([]string{ItemOf(cs), cs.Expected.Text(), c.routes[i]}, cs.Tags...) {
			c.labels[strings.ToLower(label)] = label != ""
		}
	}
	l.Failures = len(c.failures)
	kinds := c.kinds()
	slices.SortStableFunc(kinds, func(a, b failureKind) int { return len(b.failures) - len(a.failures) })
	for _, kind := range kinds {
		if len(kind.failures) >= fewestOfAKind && !c.covers(kind) {
			example := kind.failures[0]
			l.Findings = append(l.Findings, Finding{Kind: Uncovered, Message: fmt.Sprintf("%d of %s %s, such as %s: %s",
				len(kind.failures), record.Count(l.Failures, "failure"), kind.name, example.id, record.Clip(new(personal.Redactor).Text(example.text), 50))})
		}
	}
	return nil
}

func (c *coverage) read(items Items, since time.Time, grades []record.ItemGrade) error {
	errors := map[string][]string{}
	for _, grade := range grades {
		if grade.Status == record.Fail {
			errors[grade.Item] = grade.Errors
		}
	}
	failed, others := shortlist{Limit: 5 * sampleSize, Compare: byLot}, shortlist{Limit: sampleSize, Compare: byLot}
	for item, err := range items {
		switch {
		case err != nil:
			return err
		case item.Time.Before(since) || item.Given() == "" && item.Route == "":
		case item.Outcome.Failed() || errors[item.ID] != nil:
			failed.Add(newCandidate(item, nil))
		default:
			others.Add(newCandidate(item, nil))
		}
	}
	for _, item := range others.Sorted() {
		words := wordsOf(item.text)
		c.ordinary.add(words)
		c.all.add(words)
	}
	for _, item := range failed.Sorted() {
		f := &failure{item, wordsOf(item.text), errors[item.id]}
		c.failures = append(c.failures, f)
		c.all.add(f.words)
	}
	return nil
}

func (c *coverage) kinds() (kinds []failureKind) {
	byRoute, byError, byOutcome := map[string][]*failure{}, map[string][]*failure{}, map[string][]*failure{}
	for _, f := range c.failures {
		if f.route != "" {
			byRoute[f.route] = append(byRoute[f.route], f)
		}
		for _, name := range f.errors {
			byError[name] = append(byError[name], f)
		}
	}
	for _, route := range slices.Sorted(maps.Keys(byRoute)) {
		kinds = append(kinds, failureKind{name: "went to the route " + route, route: route, failures: byRoute[route]})
	}
	for _, name := range slices.Sorted(maps.Keys(byError)) {
		kinds = append(kinds, failureKind{name: "have the error " + name, failures: byError[name]})
	}
	rest := slices.Clone(c.failures)
	for range mostKeywords {
		kind := c.tellingWord(rest)
		if kind.keyword == "" {
			break
		}
		rest = slices.DeleteFunc(rest, func(f *failure) bool { return f.words.has(kind.keyword) })
		if !slices.Equal(kind.failures, byRoute[kind.failures[0].route]) {
			kinds = append(kinds, kind)
		}
	}
	for _, f := range rest {
		if f.route == "" && f.errors == nil {
			byOutcome[string(f.outcome)] = append(byOutcome[string(f.outcome)], f)
		}
	}
	for _, outcome := range slices.Sorted(maps.Keys(byOutcome)) {
		kinds = append(kinds, failureKind{name: "are " + outcome + "s of no clearer kind", failures: byOutcome[outcome]})
	}
	return kinds
}

// tellingWord finds the word that failures have most often, of those that they have far more often than other items.
func (c *coverage) tellingWord(failures []*failure) (kind failureKind) {
	var among vocabulary
	for _, f := range failures {
		among.add(f.words)
	}
	var telling []string
	for word, n := range among.having {
		usual := (float64(c.ordinary.having[word]) + 1) / float64(c.ordinary.texts+2)
		if n >= fewestOfAKind && float64(n) >= 3*usual*float64(len(c.failures)) && !strings.Contains(word, " ") &&
			stats.Fisher(c.ordinary.having[word], c.ordinary.texts, n, len(c.failures)).Upper*float64(len(among.having)) < 0.01 {
			telling = append(telling, word)
		}
	}
	if telling == nil {
		return kind
	}
	slices.SortFunc(telling, func(a, b string) int {
		return cmp.Or(among.having[b]-among.having[a], len(b)-len(a), cmp.Compare(a, b))
	})
	kind.keyword = telling[0]
	kind.failures = slices.DeleteFunc(slices.Clone(failures), func(f *failure) bool { return !f.words.has(kind.keyword) })
	together := slices.DeleteFunc(telling, func(word string) bool {
		return slices.ContainsFunc(kind.failures, func(f *failure) bool { return !f.words.has(word) })
	})
	kind.name = "mention " + strings.Join(together[:min(4, len(together))], ", ")
	return kind
}

func (c *coverage) covers(kind failureKind) bool {
	if c.labels[strings.ToLower(kind.route)] || slices.ContainsFunc(kind.failures, func(f *failure) bool { return c.labels[strings.ToLower(f.id)] }) {
		return true
	}
	if kind.keyword != "" {
		return c.sharing[kind.keyword] != nil
	}
	for _, f := range kind.failures[:min(mostCompared, len(kind.failures))] {
		// A case that says it is of another route does not count, however alike the wording.
		isLike := func(i int) bool {
			return (kind.route == "" || c.routes[i] == "") && c.all.likeness(f.words, c.words[i]) >= resembles
		}
		for _, word := range f.words {
			if sharing := c.sharing[word]; slices.ContainsFunc(sharing[:min(mostCompared, len(sharing))], isLike) {
				return true
			}
		}
	}
	return false
}
