package check

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// shownLength is how much of a value a verdict quotes, in code points.
const shownLength = 160

// compared is the verdict on one thing. A pass has Expected and Actual too, because `not` may turn it into a failure.
func compared(holds bool, expected, actual string) record.Verdict {
	verdict := record.Verdict{Status: record.Pass, Seen: 1, Total: 1, Expected: expected, Actual: actual}
	if !holds {
		verdict.Status, verdict.Reason = record.Fail, "expected "+expected+", got "+actual
	}
	return verdict
}

// undecided is the verdict when the one thing to look at could not be seen.
func undecided(format string, args ...any) record.Verdict {
	return record.Verdict{Status: record.Unmeasured, Total: 1, Reason: fmt.Sprintf(format, args...)}
}

// shown writes a value on one short line, with text in quotes.
func shown(value record.Value) string {
	switch {
	case value == "":
		return "nothing"
	case value.IsString():
		return `"` + record.Clip(value.Text(), shownLength) + `"`
	}
	return record.Clip(string(value), shownLength)
}

// readable is a value's text, with the strings inside JSON spelt out: no "\u00e9" or "\n" hides a word.
func readable(value record.Value) string {
	text := value.Text()
	if value = structured(value); value.IsString() || !strings.Contains(text, `\`) {
		return text
	}
	var plain strings.Builder
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for from := int64(0); ; {
		token, err := decoder.ReadToken()
		if err != nil {
			return plain.String()
		}
		written := text[from:decoder.InputOffset()]
		if from = decoder.InputOffset(); token.Kind() == '"' {
			written = written[:strings.IndexByte(written, '"')+1] + token.String() + `"`
		}
		plain.WriteString(written)
	}
}

// comparison examines a sample against one reference value.
type comparison func(s *Subject) record.Verdict

// against builds a check from the value written beside it or, when there is none, from each case's `expected`.
func against(kind string, written spec.Node, prepare func(reference record.Value) (comparison, error)) (Checker, error) {
	if !written.Present() {
		return &againstExpected{kind, prepare}, nil
	}
	compare, err := prepare(written.Value)
	if err != nil {
		return nil, written.Errorf("%s %v", kind, err)
	}
	return Func(func(_ context.Context, s *Subject) record.Verdict { return compare(s) }), nil
}

type againstExpected struct {
	kind    string
	prepare func(reference record.Value) (comparison, error)
}

func (c *againstExpected) comparisonFor(cs *record.Case) (comparison, error) {
	if cs.Expected == "" {
		return nil, fmt.Errorf("%s has nothing to compare with: give it a value, or give the case `expected`", c.kind)
	}
	compare, err := c.prepare(cs.Expected)
	if err != nil {
		return nil, fmt.Errorf("%s reads the case's `expected`, and %w", c.kind, err)
	}
	return compare, nil
}

func (c *againstExpected) ValidateCase(cs *record.Case) error {
	_, err := c.comparisonFor(cs)
	return err
}

func (c *againstExpected) Check(_ context.Context, s *Subject) record.Verdict {
	compare, err := c.comparisonFor(s.Case)
	if err != nil {
		return undecided("%v", err)
	}
	return compare(s)
}

// textOptions is the long form of the checks that compare text.
type textOptions struct {
	Value      spec.Node `json:"value" doc:"What to look for. The default is the case's expected."`
	IgnoreCase bool      `json:"ignore_case" doc:"Treat capitals and small letters alike."`
}

// textKind builds a kind that takes a value, or textOptions. A mapping with no ignore_case is a value.
func textKind(name string, prepare func(reference record.Value, o textOptions) (comparison, error)) func(spec.Node, *Env) (Checker, error) {
	return func(value spec.Node, _ *Env) (Checker, error) {
		options := textOptions{Value: value}
		if value.Value.IsObject() && (name != "equals" || value.Get("ignore_case").Present()) {
			options.Value = spec.Node{}
			if err := value.Decode(&options); err != nil {
				return nil, err
			}
		}
		return against(name, options.Value, func(reference record.Value) (comparison, error) { return prepare(reference, options) })
	}
}

// lookAlikes are line ends, and the spaces and hyphens that models write to keep words together.
var lookAlikes = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("\r\n", "\n", "\u00a0", " ", "\u202f", " ", "\u2010", "-", "\u2011", "-")
})

// normal removes the differences that a reader cannot see and, when asked, case and the curl of an apostrophe.
func (o textOptions) normal(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r == '\r' || r >= utf8.RuneSelf }) {
		text = norm.NFC.String(lookAlikes().Replace(text))
	}
	if o.IgnoreCase {
		return cases.Fold().String(strings.ReplaceAll(text, "’", "'"))
	}
	return text
}

// itemsOf lists the values in a list, or in text that holds one. Anything else is a list of one.
func itemsOf(value record.Value) []record.Value {
	var items []record.Value
	if list := structured(value); !list.IsList() || list.Decode(&items) != nil {
		return []record.Value{value}
	}
	return items
}
