package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"holdfast/internal/document"
	"holdfast/internal/figure"
)

// Literal is a part of an answer that must stand in the evidence as it is.
type Literal struct {
	document.Span
	Kind  string // amount, reference or instruction
	Found bool
}

// wordings finds references and instructions. Where a pattern has a group, that is the literal.
var wordings = sync.OnceValue(func() []wording {
	const menuItem = `\p{Lu}[\p{L}\d]*(?: \p{Lu}[\p{L}\d]*)*`
	return []wording{
		{"reference", regexp.MustCompile(`(?:https?://|www\.)[^\s<>"'` + "`" + `)\]]*[\pL\d/]`)},
		{"reference", regexp.MustCompile(`[\w.+-]+@[\w-]+(?:\.[\w-]+)+`)},
		{"instruction", regexp.MustCompile("`([^`\n]+)`")},
		{"instruction", regexp.MustCompile(`\p{Lu}[\p{L}\d]*(?: (?:>|→|->) ` + menuItem + `)+`)},
		{"instruction", regexp.MustCompile(`(?i)\b(?:click|tap|press|select|choose|type|enter|run)(?: on| the)* (?:["“]|\*\*)([^"”*\n]+)(?:["”]|\*\*)`)},
		{"reference", regexp.MustCompile(`\b\p{Lu}{2,}[-/]?\d[\p{Lu}\d]*(?:[-/][\p{Lu}\d]+)*\b`)},
		{"reference", regexp.MustCompile(`(?i)(?:\b(?:section|clause|article|appendix|form)|§) ?(\d+(?:\.\d+)*[a-z]?)\b`)},
	}
})

type wording struct {
	kind    string
	pattern *regexp.Regexp
}

// Literals finds the amounts, references and instructions in an answer, and looks for each in the sources.
func Literals(answer string, sources []string) []Literal {
	literals, taken := []Literal{}, make([]bool, len(answer))
	add := func(literal Literal) {
		if covered := taken[literal.Start:literal.End]; !slices.Contains(covered, true) {
			for i := range covered {
				covered[i] = true
			}
			literals = append(literals, literal)
		}
	}
	whole := strings.Join(sources, "\n\n")
	words := sync.OnceValue(func() string { return " " + document.Wording(whole) + " " })
	stands := func(text string) bool {
		wanted := document.Wording(strings.TrimPrefix(strings.TrimPrefix(text, "https://"), "http://"))
		return wanted != "" && strings.Contains(words(), " "+wanted+" ") || wanted == "" && strings.Contains(whole, text)
	}
	for _, w := range wordings() {
		for _, match := range w.pattern.FindAllStringSubmatchIndex(answer, -1) {
			start, end := match[len(match)-2], match[len(match)-1]
			add(Literal{document.Span{Start: start, End: end}, w.kind, stands(answer[start:end])})
		}
	}
	known := sync.OnceValue(func() amounts { return amountsIn(whole) })
	for _, quantity := range figure.Scan(answer) {
		// A small number in words is as often a pronoun or a count of the answer's own points.
		if !quantity.Spelled || quantity.Kind != figure.Number {
			found := known().has(quantity) || quantity.Kind != figure.Money && quantity.Kind != figure.Percent && stands(quantity.Text)
			add(Literal{document.Span{Start: quantity.Start, End: quantity.End}, "amount", found})
		}
	}
	slices.SortFunc(literals, func(a, b Literal) int { return a.Start - b.Start })
	return literals
}

// amounts holds the quantities of a text by their value.
type amounts map[float64][]figure.Quantity

func valueOf(quantity figure.Quantity) float64 {
	if quantity.Kind == figure.Date {
		return float64(quantity.Day.Month)
	}
	return quantity.Value.Float()
}

func amountsIn(text string) amounts {
	known := amounts{}
	for _, quantity := range figure.Scan(text) {
		known[valueOf(quantity)] = append(known[valueOf(quantity)], quantity)
	}
	return known
}

// has allows another spelling of the same value, but no rounding, conversion or sum.
func (a amounts) has(wanted figure.Quantity) bool {
	return slices.ContainsFunc(a[valueOf(wanted)], func(known figure.Quantity) bool {
		if wanted.Kind == figure.Date || known.Kind == figure.Date {
			day := known.Day
			return wanted.Kind == known.Kind && (wanted.Day.Day == 0 || wanted.Day.Day == day.Day) && (wanted.Day.Year == 0 || wanted.Day.Year == day.Year)
		}
		return wanted.Kind == figure.Number || known.Kind == figure.Number || wanted.Kind == known.Kind && wanted.Unit == known.Unit
	})
}
