package upkeep

import (
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/stats"
	"holdfast/internal/table"
)

const (
	maxFields     = 200
	maxCategories = 200 // a field with more values than this is free text

	lengthField = "input length"
	valueField  = "value"
)

// field is one named thing about an item: a key of its input, a column, or a measure such as its length.
type field struct {
	name     string
	text     string // empty when it is no category
	number   float64
	isNumber bool
}

func fieldsOf(item *record.Item) []field {
	given := item.Given()
	fields := append(make([]field, 0, 6), field{name: lengthField, number: float64(len(given)), isNumber: true})
	if item.Value != nil {
		fields = append(fields, field{name: valueField, number: *item.Value, isNumber: true})
	}
	if item.Route != "" {
		fields = append(fields, field{name: "route", text: item.Route})
	}
	if !table.Blank(item.Output) {
		fields = append(fields, field{name: "output"})
	}
	if len(item.Evidence) > 0 {
		fields = append(fields, field{name: "evidence"})
	}
	if given = table.Structured(given); given.IsString() {
		return append(fields, field{name: "script", text: scriptOf(string(given))})
	}
	return appendMembers(fields, "input", given, 2)
}

func appendMembers(fields []field, prefix string, object record.Value, depth int) []field {
	for _, member := range (spec.Node{Value: object}).Members() {
		if table.Blank(member.Value) || member.Value == "[]" {
			continue
		}
		f := field{name: prefix + "." + member.Key}
		if f.number, f.isNumber = member.Value.Float(); !f.isNumber && !member.Value.IsObject() && len(member.Value) <= 80 {
			f.text = strings.Clone(member.Value.Text())
		}
		if fields = append(fields, f); depth > 1 {
			fields = appendMembers(fields, f.name, member.Value, depth-1)
		}
	}
	return fields
}

// scriptOf names the first of some common scripts, other than Latin, that a text uses.
func scriptOf(text string) string {
	for _, r := range text {
		if r < 0x370 {
			continue
		}
		for _, name := range [...]string{"Cyrillic", "Greek", "Arabic", "Hebrew", "Devanagari", "Thai", "Hangul", "Hiragana", "Han"} {
			if unicode.Is(unicode.Scripts[name], r) {
				return name
			}
		}
	}
	return "Latin"
}

// profile is what is usual in a history.
type profile struct {
	items    int
	fields   map[string]*fieldProfile
	expected []string // the fields that most items have

	seed    maphash.Seed
	repeats map[uint64]bool // by input: whether a second item has it
	copies  int             // items whose input came before
}

type fieldProfile struct {
	present   int
	values    map[string]int // nil once there are too many
	numbers   []float64      // from a sample
	low, high float64        // beyond these a number is extreme
}

func newProfile() *profile {
	return &profile{fields: map[string]*fieldProfile{}, seed: maphash.MakeSeed(), repeats: map[uint64]bool{}}
}

func (p *profile) inputKey(item *record.Item) uint64 {
	return maphash.String(p.seed, string(item.Given()))
}

func (p *profile) add(item *record.Item, fields []field) {
	p.items++
	key := p.inputKey(item)
	_, seen := p.repeats[key]
	if p.repeats[key] = seen; seen {
		p.copies++
	}
	for _, f := range fields {
		known := p.fields[f.name]
		if known == nil && len(p.fields) < maxFields {
			known = &fieldProfile{values: map[string]int{}}
			p.fields[f.name] = known
		}
		if known == nil {
			continue
		}
		if known.present++; f.text != "" && known.values != nil {
			if known.values[f.text]++; len(known.values) > maxCategories {
				known.values = nil
			}
		}
	}
}

// settle takes the spread of each number from a sample.
func (p *profile) settle(sample []*candidate) {
	for _, c := range sample {
		for _, f := range c.fields {
			if known := p.fields[f.name]; known != nil && f.isNumber {
				known.numbers = append(known.numbers, f.number)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.fields)) {
		known := p.fields[name]
		if 10*known.present >= 8*p.items {
			p.expected = append(p.expected, name)
		}
		if slices.Sort(known.numbers); len(known.numbers) == 0 {
			continue
		}
		at := func(q float64) float64 { return stats.Quantile(known.numbers, q) }
		reach := 3 * (at(0.75) - at(0.25))
		known.low, known.high = min(at(0.25)-reach, at(0.02)), max(at(0.75)+reach, at(0.98))
		if at(0.02) > 0 {
			known.low = max(known.low, at(0.02)/1000) // zero or less, where nearly all are positive
		}
	}
}

// The kinds of oddity, in the order in which they are picked.
const (
	missingField = iota
	repeated
	rareValue
	extremeNumber
	rareField
)

// oddity is one way in which an item is unusual. Items that are odd in the same way have equal ones.
type oddity struct {
	kind int
	why  string
}

func (p *profile) oddities(item *record.Item, fields []field) (found []oddity) {
	isRare := func(count int) bool { return count <= max(1, p.items/100) }
	for _, name := range p.expected {
		if !slices.ContainsFunc(fields, func(f field) bool { return f.name == name }) {
			found = append(found, oddity{missingField, fmt.Sprintf("Its %s is missing, unlike in %d of %d items", name, p.fields[name].present, p.items)})
		}
	}
	if 5*p.copies <= p.items && p.repeats[p.inputKey(item)] {
		found = append(found, oddity{repeated, "A duplicate, whose input also came under another id"})
	}
	for _, f := range fields {
		switch known := p.fields[f.name]; {
		case known == nil:
		case isRare(known.present):
			found = append(found, oddity{rareField, fmt.Sprintf("Has %s, like only %d of %d items", f.name, known.present, p.items)})
		case f.text != "" && known.values != nil && 10*len(known.values) <= known.present && isRare(known.values[f.text]) &&
			3*len(known.values)*known.values[f.text] <= known.present:
			found = append(found, oddity{rareValue, fmt.Sprintf("A rare value, since %s is %s in %d of %d items", f.name, f.text, known.values[f.text], p.items)})
		case !f.isNumber || len(known.numbers) == 0:
		case f.number < known.low || f.number > known.high:
			side := map[bool]string{true: "low", false: "high"}[f.number < known.low]
			found = append(found, oddity{extremeNumber, fmt.Sprintf("An extremely %s %s, where the median is %s", side, f.name, figure(stats.Quantile(known.numbers, 0.5)))})
		}
	}
	return found
}

func figure(number float64) string {
	return strings.TrimSuffix(strconv.FormatFloat(number, 'f', 2, 64), ".00")
}
