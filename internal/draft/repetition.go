package draft

import (
	"slices"

	"holdfast/internal/document"
	"holdfast/internal/record"
)

// Point is something that a draft says, and the first sentence to say it in each section.
type Point struct {
	Sentences []*Sentence

	keys, numbers keySet
	sections      map[int]bool
}

// Two sentences make one point when they share most of their words, or a long run of them.
const (
	leastPointWords = 4
	sharedOfBoth    = 0.6
	runLength       = 5
	// maxRivals bounds how many points are compared through any one word, which keeps the search linear.
	maxRivals = 16
)

// Points lists what the draft says in more than one section, the most repeated first, and counts the sections with prose.
func (d Draft) Points() (points []*Point, sections int) {
	byWord, byRun, withProse := map[key][]*Point{}, map[uint64]*Point{}, map[int]bool{}
	own, words := d.own(), lexicon{}
	for i := range own {
		s, block := &own[i], &d.Blocks[own[i].block]
		if block.Table != nil || block.Kind == document.Code {
			continue
		}
		withProse[block.Section] = true
		said := &Point{keys: setOf(s.keys)}
		if len(said.keys) < leastPointWords {
			continue
		}
		var runs []uint64
		runs, said.numbers = runsOf(s, words)
		point := said.restates(runs, byRun, byWord)
		if point == nil {
			point, points = said, append(points, said)
			point.sections = map[int]bool{}
			for _, k := range point.keys {
				byWord[k] = append(byWord[k], point)
			}
			for _, run := range runs {
				byRun[run] = point
			}
		}
		if !point.sections[block.Section] {
			point.sections[block.Section], point.Sentences = true, append(point.Sentences, s)
		}
	}
	points = slices.DeleteFunc(points, func(p *Point) bool { return len(p.Sentences) < 2 })
	slices.SortStableFunc(points, func(a, b *Point) int { return len(b.Sentences) - len(a.Sentences) })
	return points, len(withProse)
}

// runsOf hashes each run of a sentence's words that is not mostly a name, and lists its numbers.
func runsOf(s *Sentence, words lexicon) (runs []uint64, numbers keySet) {
	var names []int // among the first n keys
	count := 0
	for span := range document.Words(s.Text) {
		word := s.Text[span.Start:span.End]
		k := words.key(word)
		if k == 0 {
			continue
		}
		names = append(names, count)
		if hasDigit(word) {
			numbers = append(numbers, k)
		} else if isCapitalised(word) && span.Start > 0 {
			count++
		}
		if first := len(names) - runLength; first >= 0 && count-names[first] < 2 {
			runs = append(runs, hashRun(s.keys[first:len(names)]))
		}
	}
	return runs, setOf(numbers)
}

// restates finds the earlier point that p makes again. The same words with other numbers make another point.
func (p *Point) restates(runs []uint64, byRun map[uint64]*Point, byWord map[key][]*Point) *Point {
	agrees := func(other *Point) bool {
		return p.numbers.shared(other.numbers) == min(len(p.numbers), len(other.numbers))
	}
	for _, run := range runs {
		if earlier := byRun[run]; earlier != nil && (agrees(earlier) || p.numbers.shared(earlier.numbers) > 0) {
			return earlier
		}
	}
	for _, k := range p.keys {
		for _, earlier := range byWord[k][:min(len(byWord[k]), maxRivals)] {
			shared := p.keys.shared(earlier.keys)
			if shared >= leastPointWords && 2*float64(shared) >= sharedOfBoth*float64(len(p.keys)+len(earlier.keys)) && agrees(earlier) {
				return earlier
			}
		}
	}
	return nil
}

// Repeated reports a point at the first place where it is made once too often.
func (d Draft) Repeated(point *Point, limit, sections int) record.Finding {
	return d.finding(point.Sentences[limit], "one point is made in %d of %d sections, and the limit is %d: %s",
		len(point.Sentences), sections, limit, Quoted(point.Sentences[0].Text))
}
