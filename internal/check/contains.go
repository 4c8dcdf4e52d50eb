package check

import (
	"errors"
	"math/big"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/exact"
	"holdfast/internal/record"
)

func init() {
	for _, kind := range []Kind{
		{Name: "contains", Summary: "The output contains this text, or this number whole.", Example: "contains: refund"},
		{Name: "contains_all", Summary: "The output contains every one of these.", Example: "contains_all: [Acme, 400]"},
		{Name: "contains_any", Summary: "The output contains at least one of these.", Example: "contains_any: [sorry, apologise]"},
	} {
		kind.Shapes, kind.UsesExpected = []any{"", 0.0, []record.Value{}, textOptions{}}, true
		kind.New = textKind(kind.Name, func(reference record.Value, o textOptions) (comparison, error) {
			return prepareContains(reference, o, kind.Name == "contains_any")
		})
		register(kind)
	}
}

// needle is one thing to look for.
type needle struct {
	shown, text string
	number      *big.Rat
}

func prepareContains(reference record.Value, o textOptions, anyWillDo bool) (comparison, error) {
	items := []record.Value{reference}
	if reference.IsList() || strings.HasPrefix(reference.Text(), `["`) {
		items = itemsOf(reference)
	}
	needles := make([]needle, len(items))
	for i, item := range items {
		if item.IsNull() || item.Text() == "" {
			return nil, errors.New("cannot look for empty text, which every output contains")
		}
		needles[i] = needle{shown: shown(item), text: o.normal(item.Text())}
		needles[i].number, _ = exact.Parse(needles[i].text)
	}
	expected := "text with " + shown(reference)
	switch {
	case len(items) == 0:
		return nil, errors.New("needs at least one thing to look for")
	case anyWillDo:
		expected = "text with any of " + shown(reference)
	case len(items) > 1:
		expected = "text with all of " + shown(reference)
	}
	return func(s *Subject) record.Verdict {
		missing, actual := lookFor(needles, s.Value, o)
		verdict := compared(len(missing) == 0 || anyWillDo && len(missing) < len(needles), expected, actual)
		verdict.Seen, verdict.Total = len(needles), len(needles)
		if verdict.Status == record.Fail && !anyWillDo && len(needles) > 1 {
			verdict.Reason = "missing " + record.Clip(strings.Join(missing, ", "), shownLength) + " from " + actual
		}
		return verdict
	}, nil
}

// lookFor returns the needles that a value lacks, and the part of it worth showing.
func lookFor(needles []needle, value record.Value, o textOptions) (missing []string, actual string) {
	text, actual := o.normal(value.Text()), shown(value)
	for _, n := range needles {
		within := text
		if n.number != nil {
			within = numberText(value)
		}
		at := n.indexIn(within)
		if at < 0 && strings.Contains(text, `\`) && n.number == nil {
			within = o.normal(readable(value))
			at = n.indexIn(within)
		}
		if at < 0 {
			missing = append(missing, n.shown)
		} else if at > shownLength/2 {
			actual = excerptAt(within, at)
		}
	}
	return missing, actual
}

func (n needle) indexIn(text string) int {
	at := exact.Index(text, n.text)
	if at >= 0 || n.number == nil {
		return at
	}
	for mention := range exact.Mentions(text) {
		if mention.Value.Cmp(n.number) == 0 {
			return mention.Start
		}
	}
	return -1
}

// numberText is the text in which to look for numbers. JSON is spaced out, so that [1,200] is not twelve hundred.
func numberText(value record.Value) string {
	if value = structured(value); value.IsList() || value.IsObject() {
		if spaced, err := jsontext.AppendFormat(nil, []byte(value), jsontext.SpaceAfterComma(true), jsontext.AllowDuplicateNames(true)); err == nil {
			return readable(record.Value(spaced))
		}
	}
	return value.Text()
}

// excerptAt quotes a text from shortly before a byte offset.
func excerptAt(text string, at int) string {
	from := max(0, at-shownLength/4)
	excerpt := record.Clip(strings.ToValidUTF8(text[from:min(len(text), from+4*shownLength)], ""), shownLength)
	if from > 0 {
		excerpt = "…" + excerpt
	}
	return `"` + excerpt + `"`
}
