package upkeep

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"holdfast/internal/personal"
	"holdfast/internal/production"
	"holdfast/internal/record"
	"holdfast/internal/stats"
)

// The buckets.
const (
	HighValue   = "high-value"
	Corrected   = "corrected"
	Routine     = "routine"
	Adversarial = "adversarial"
	Incident    = "incident"
)

// Picked lists the buckets that Pick fills.
var Picked = []string{HighValue, Corrected, Routine, Adversarial}

const (
	recentDays = 90
	sampleSize = 2000
)

// Items reads a history. It can be read more than once.
type Items = iter.Seq2[*record.Item, error]

// Choice is an item that should become a case.
type Choice struct{ Item, Bucket, Why string }

// candidate is as much of an item as choosing needs, so that thousands fit in memory.
type candidate struct {
	id, text, route string
	lot             uint64
	time            time.Time
	outcome         record.Outcome
	value           *float64
	corrected       bool
	fields          []field
	why             string
}

func newCandidate(item *record.Item, fields []field) *candidate {
	return &candidate{
		id: item.ID, text: comparedText(item.Given()), route: item.Route, lot: production.Lot(item.ID), time: item.Time,
		outcome: item.Outcome, value: item.Value, corrected: item.Corrected != "" && item.Corrected != item.Answer(), fields: fields,
	}
}

func (c *candidate) because(format string, args ...any) *candidate {
	explained := *c
	explained.why = fmt.Sprintf(format, args...)
	return &explained
}

type shortlist = production.Least[*candidate]

func byLot(a, b *candidate) int   { return cmp.Compare(a.lot, b.lot) }
func byValue(a, b *candidate) int { return cmp.Or(cmp.Compare(*b.value, *a.value), byLot(a, b)) }

func trueFirst(a, b bool) int {
	if a == b {
		return 0
	} else if a {
		return -1
	}
	return 1
}

// picker is one pick in progress.
type picker struct {
	wanted map[string]int
	since  time.Time // where the last ninety days begin
	usual  *profile
	words  vocabulary

	sample, valuable, corrected shortlist
	odd                         map[oddity]*shortlist
	ordinary                    map[string]bool // the items of the sample that are odd in no way

	taken    []wordSet
	takenIDs map[string]bool
	choices  []Choice
	warnings []string
}

// Pick chooses so many items for each bucket, of which none is a near-duplicate of another or of an existing case.
func Pick(items Items, wanted map[string]int, existing []*record.Case, now time.Time) (choices []Choice, warnings []string, err error) {
	room := sampleSize + 4*slices.Max(slices.Collect(maps.Values(wanted)))
	p := &picker{
		wanted: wanted, usual: newProfile(), odd: map[oddity]*shortlist{}, ordinary: map[string]bool{}, takenIDs: map[string]bool{},
		sample: shortlist{Limit: room, Compare: byLot}, valuable: shortlist{Limit: room, Compare: byValue},
		corrected: shortlist{Limit: room, Compare: func(a, b *candidate) int {
			return cmp.Or(trueFirst(a.corrected, b.corrected), b.time.Compare(a.time), byLot(a, b))
		}},
	}
	if err := p.survey(items, now); err != nil {
		return nil, nil, err
	}
	if err := p.shortlist(items); err != nil {
		return nil, nil, err
	}
	for _, c := range existing {
		p.taken, p.takenIDs[ItemOf(c)] = append(p.taken, givenWords(c)), true
	}
	p.fill(HighValue, p.highValue(), "items of the last ninety days have a value (--map value=COLUMN)")
	p.fill(Corrected, p.corrections(), "items have a correction (--map corrected=COLUMN)")
	p.fill(Adversarial, p.oddOnes(), "other items are unusual")
	p.fill(Routine, p.routine(), "other items are ordinary")
	slices.SortStableFunc(p.choices, func(a, b Choice) int { return slices.Index(Picked, a.Bucket) - slices.Index(Picked, b.Bucket) })
	return p.choices, p.warnings, nil
}

// survey learns what is usual.
func (p *picker) survey(items Items, now time.Time) error {
	var latest time.Time
	for item, err := range items {
		if err != nil {
			return err
		}
		if item.Given() == "" {
			continue
		}
		fields := fieldsOf(item)
		p.usual.add(item, fields)
		if p.sample.Add(newCandidate(item, fields)); item.Time.After(latest) {
			latest = item.Time
		}
	}
	if p.usual.items == 0 {
		return errors.New("no production item has an input to make a case of: add an export with `holdfast production add FILE --map input=COLUMN`")
	}
	if p.since = now.AddDate(0, 0, -recentDays); latest.Before(p.since) {
		p.since = latest.AddDate(0, 0, -recentDays)
		p.warnings = append(p.warnings, "the history ends on "+latest.Format(time.DateOnly)+", so the last ninety days are counted back from there")
	}
	p.usual.settle(p.sample.Sorted())
	for _, c := range p.sample.Sorted() {
		p.words.add(wordsOf(c.text))
		p.ordinary[c.id] = true
	}
	return nil
}

func (p *picker) shortlist(items Items) error {
	for item, err := range items {
		if err != nil {
			return err
		}
		if item.Given() == "" {
			continue
		}
		c := newCandidate(item, nil)
		if c.value != nil && !c.time.Before(p.since) {
			p.valuable.Add(c)
		}
		if c.outcome == record.Override || c.corrected && c.outcome != record.OK {
			p.corrected.Add(c)
		}
		for _, way := range p.usual.oddities(item, fieldsOf(item)) {
			if p.odd[way] == nil {
				p.odd[way] = &shortlist{Limit: 2 * p.wanted[Adversarial], Compare: p.recentFirst}
			}
			p.odd[way].Add(c)
			delete(p.ordinary, c.id)
		}
	}
	return nil
}

func (p *picker) recentFirst(a, b *candidate) int {
	return cmp.Or(trueFirst(a.time.After(p.since), b.time.After(p.since)), byLot(a, b))
}

// fill takes a bucket's candidates in order. few ends the sentence "too few …".
func (p *picker) fill(bucket string, candidates []*candidate, few string) {
	found, uncorrected := 0, 0
	for _, c := range candidates {
		if found == p.wanted[bucket] {
			break
		}
		// Two messages that differ only in a phone number are one case once it is replaced.
		words := wordsOf(new(personal.Redactor).Text(c.text))
		if p.takenIDs[c.id] || slices.ContainsFunc(p.taken, func(other wordSet) bool { return p.words.nearDuplicates(words, other) }) {
			continue
		}
		p.taken, p.takenIDs[c.id] = append(p.taken, words), true
		p.choices, found = append(p.choices, Choice{c.id, bucket, c.why}), found+1
		if bucket == Corrected && !c.corrected {
			uncorrected++
		}
	}
	if found < p.wanted[bucket] {
		p.warnings = append(p.warnings, fmt.Sprintf("found %d of %d %s cases: near-duplicates aside, too few %s", found, p.wanted[bucket], bucket, few))
	}
	if uncorrected > 0 {
		p.warnings = append(p.warnings, fmt.Sprintf("the export has no correction for %d of the overrides: write their `expected`", uncorrected))
	}
}

func (p *picker) highValue() (candidates []*candidate) {
	for i, c := range p.valuable.Sorted() {
		candidates = append(candidates, c.because("Number %d by value (%s) in the ninety days from %s", i+1, figure(*c.value), p.since.Format(time.DateOnly)))
	}
	return candidates
}

// corrections takes the latest of each outcome and route in turn, and last the overrides whose correction is not known.
func (p *picker) corrections() []*candidate {
	var candidates []*candidate
	var kinds []string
	for _, c := range p.corrected.Sorted() {
		how := map[record.Outcome]string{record.Escalation: " after an escalation", record.Complaint: " after a complaint"}[c.outcome]
		candidates = append(candidates, c.because("A person corrected its output of %s%s", c.time.Format(time.DateOnly), how))
		kinds = append(kinds, string(c.outcome)+" "+c.route)
	}
	candidates = inTurns(candidates, kinds)
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return trueFirst(a.corrected, b.corrected) })
	return candidates
}

// inTurns reorders values so that every group has its first before any has its second.
func inTurns[T any, Group comparable](values []T, groups []Group) []T {
	var rounds [][]T
	seen := map[Group]int{}
	for i, value := range values {
		round := seen[groups[i]]
		if seen[groups[i]]++; round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], value)
	}
	return slices.Concat(rounds...)
}

// oddOnes takes each kind of oddity in turn, and within a kind each way of it. The least usual wording comes last.
func (p *picker) oddOnes() []*candidate {
	ways := slices.SortedFunc(maps.Keys(p.odd), func(a, b oddity) int { return cmp.Or(a.kind-b.kind, cmp.Compare(a.why, b.why)) })
	var kinds []int
	for _, way := range ways {
		kinds = append(kinds, way.kind)
	}
	var candidates, worded []*candidate
	var reasons []string
	for _, way := range inTurns(ways, kinds) {
		for _, c := range p.odd[way].Sorted() {
			candidates, reasons = append(candidates, c.because("%s", way.why)), append(reasons, way.why)
		}
	}
	rarity := map[string]float64{}
	for _, c := range p.sample.Sorted() {
		words := wordsOf(c.text)
		for _, word := range words {
			rarity[c.id] += p.words.weight(word) / float64(len(words))
		}
		worded = append(worded, c.because("Its wording is among the least usual of %d items", p.usual.items))
	}
	slices.SortStableFunc(worded, func(a, b *candidate) int { return cmp.Compare(rarity[b.id], rarity[a.id]) })
	return append(inTurns(candidates, reasons), worded[:len(worded)/4]...)
}

// routine takes ordinary items at random from the middle fifth, by value or else by length, and then works outwards.
func (p *picker) routine() (candidates []*candidate) {
	measure := lengthField
	if slices.Contains(p.usual.expected, valueField) {
		measure = valueField
	}
	numbers, distance := p.usual.fields[measure].numbers, map[string]float64{}
	for _, c := range p.sample.Sorted() {
		at := slices.IndexFunc(c.fields, func(f field) bool { return f.name == measure })
		if at < 0 || !p.ordinary[c.id] || c.outcome.Failed() || c.corrected {
			continue
		}
		number := c.fields[at].number
		below, _ := slices.BinarySearch(numbers, number)
		upTo, _ := slices.BinarySearch(numbers, math.Nextafter(number, math.Inf(1)))
		distance[c.id] = max(0.1, float64(below)/float64(len(numbers))-0.5, 0.5-float64(upTo)/float64(len(numbers)))
		candidates = append(candidates, c.because("An ordinary item, whose %s is %s where the median is %s", measure, figure(number), figure(stats.Quantile(numbers, 0.5))))
	}
	slices.SortFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(distance[a.id], distance[b.id]), p.recentFirst(a, b))
	})
	return candidates
}
