// Package personal replaces email addresses, phone numbers and card numbers with placeholders.
package personal

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Redactor gives each value its own placeholder, such as [email-2], and the same one each time. Its zero value is ready.
type Redactor struct {
	names  map[string]string
	counts map[string]int
}

// Replaced is how many different values have been replaced.
func (r *Redactor) Replaced() int { return len(r.names) }

// Value redacts the keys, text and numbers of a JSON value.
func (r *Redactor) Value(value record.Value) record.Value {
	return spec.Rewriter{Key: r.Text, Leaf: func(key string, leaf record.Value) record.Value {
		text, label := leaf.Text(), key+": "
		if key == "value" && leaf.IsString() {
			label = "" // in {"type": "phone", "value": "…"} it says nothing of what the text is
		}
		if redacted := r.labelled(label, text); redacted != text {
			return record.String(redacted)
		}
		return leaf
	}}.Apply(value)
}

// File redacts a text file. One that is JSON stays JSON.
func (r *Redactor) File(text string) string { return r.Value(record.String(text)).Text() }

// Text redacts prose.
func (r *Redactor) Text(text string) string { return r.labelled("", text) }

// detail is a piece of personal data, and its place in the plain spelling of a text.
type detail struct {
	kind, value string
	start, end  int
}

// labelled redacts text that stands under a label, which may say what a bare number is.
func (r *Redactor) labelled(label, text string) string {
	plain, offsets := plainSpelling(text)
	details := emailsIn(plain)
	if runs := digitRuns(plain); runs != nil {
		for _, form := range numberForms() {
			rest := without(details, plain)
			for _, run := range runs {
				details = append(details, form.find(label, rest, run[0], run[1])...)
			}
		}
	}
	slices.SortFunc(details, func(a, b detail) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for _, found := range details {
		out.WriteString(text[done:offsets[found.start]] + r.name(found.kind, found.value))
		done = offsets[found.end]
	}
	return out.String() + text[done:]
}

// without blots out what has been found, so that it is not found again, and leaves the rest in its place.
func without(details []detail, plain string) string {
	if len(details) == 0 {
		return plain
	}
	blotted := []byte(plain)
	for _, found := range details {
		for i := found.start; i < found.end; i++ {
			blotted[i] = '*'
		}
		blotted[found.start+1] = '0' // the word "phone" speaks only for the first number after it
	}
	return string(blotted)
}

func (r *Redactor) name(kind, value string) string {
	if r.names == nil {
		r.names, r.counts = map[string]string{}, map[string]int{}
	}
	if r.names[kind+value] == "" {
		r.counts[kind]++
		r.names[kind+value] = fmt.Sprintf("[%s-%d]", kind, r.counts[kind])
	}
	return r.names[kind+value]
}

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// An address may be spelt out, to get past a filter or in the transcript of a call.
	emailPattern = pattern(`(?i)[\pL\pN_][\pL\pN._%+'-]*(?:` +
		`(?:@| @ | ?[\[({]at[\])}] ?)(?:[\pL\pN-]+(?:\.| ?[\[({]dot[\])}] ?| dot ))+` +
		`|(?: dot [\pL\pN]+)* at (?:[\pL\pN-]+ dot )+)\pL{2,}`)
	notAnAddress = pattern(`(?i)^git@|@\dx\.(?:png|jpe?g|gif|svg|webp)$`)
)

func emailsIn(plain string) (details []detail) {
	lower := strings.ToLower(plain)
	if !slices.ContainsFunc([]string{"@", "[at", "(at", "{at", " dot "}, func(sign string) bool { return strings.Contains(lower, sign) }) {
		return nil
	}
	for _, span := range emailPattern().FindAllStringIndex(plain, -1) {
		if address := plain[span[0]:span[1]]; !notAnAddress().MatchString(address) {
			details = append(details, detail{"email", strings.ToLower(address), span[0], span[1]})
		}
	}
	return details
}
