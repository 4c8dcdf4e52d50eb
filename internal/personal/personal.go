// Package personal replaces email addresses, phone numbers and card numbers with placeholders.
package personal

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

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
		text := leaf.Text()
		if redacted := r.labelled(key+": ", text); redacted != text {
			return record.String(redacted)
		}
		return leaf
	}}.Apply(value)
}

// Text redacts prose.
func (r *Redactor) Text(text string) string { return r.labelled("", text) }

// labelled redacts text that stands under a label, which may say what a bare number is.
func (r *Redactor) labelled(label, text string) string {
	if strings.Contains(text, "@") || strings.Contains(text, "%40") {
		text = emailPattern().ReplaceAllStringFunc(text, func(address string) string { return r.name("email", strings.ToLower(address)) })
	}
	for _, form := range numberForms() {
		if len(digitsOf(text)) < fewestDigits {
			break
		}
		text = r.replace(form, label, text)
	}
	return text
}

func (r *Redactor) replace(form numberForm, label, text string) string {
	var out strings.Builder
	done := 0
	for at := 0; at < len(text); {
		span := form.pattern.FindStringIndex(text[at:])
		if span == nil {
			break
		}
		start := at + span[0]
		before := text[max(0, start-cueBytes):start]
		if start < cueBytes {
			before = label + before
		}
		end := start + form.length(before, text[start:], span[1]-span[0])
		if end == start {
			// A number may begin in the middle of what was refused, though never in the middle of its digits.
			at = max(start+1, len(text)-len(strings.TrimLeft(text[start:], "0123456789")))
			continue
		}
		out.WriteString(text[done:start] + r.name(form.kind, digitsOf(text[start:end])))
		at, done = end, end
	}
	return out.String() + text[done:]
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

const (
	fewestDigits = 7
	cueBytes     = 48 // how far back the words before a number are read
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	emailPattern = pattern(`[\pL\pN_][\pL\pN._%+'-]*(?:@|%40)(?:[\pL\pN-]+\.)+\pL{2,}`)
	phoneCue     = pattern(`(?i)(?:phone|(?:\b|_)(?:tel|fax|cell|call|ring|text|sms|reach)(?:\b|_)|mobile|whatsapp|contact|msisdn|telefon|my number)\D{0,24}$`)
	cardCue      = pattern(`(?i)(?:card|visa|amex|\bcc\b|\bpan\b)\D{0,24}$`)
	referenceCue = pattern(`(?i)(?:order|item|invoice|ticket|account|tracking|serial|sku|isbn|value|amount|total|price|time|ref(?:erence)?|\bpo|(?:\b|_)id|(?-i:Id)|#)` +
		`(?:[ _]?(?:number|no\.?|is))*\W{0,3}$`)
	startsWithDate = pattern(`^(?:\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./](?:19|20)\d\d)(?:\D|$)`)
	isAmount       = pattern(`^\+?\d+\.\d\d?$`)
)

// number is some digits as they were written, with the text before them.
type number struct{ text, digits, before string }

type numberForm struct {
	kind    string
	pattern *regexp.Regexp
	is      func(number) bool
}

// length says how much of a match at the start of text is a number of this form. The match may have run into the next.
func (f numberForm) length(before, text string, matched int) int {
	for ; matched > 0; matched = strings.LastIndexByte(text[:matched], ' ') {
		written := text[:matched]
		if standsAlone(before, text[matched:]) && f.pattern.FindString(written) == written && f.is(number{written, digitsOf(written), before}) {
			return matched
		}
	}
	return 0
}

var numberForms = sync.OnceValue(func() []numberForm {
	const gap = `[ .\x{a0}\x{2010}-\x{2013}-]`
	form := func(kind, expression string, is func(number) bool) numberForm {
		return numberForm{kind, regexp.MustCompile(strings.ReplaceAll(expression, "_", gap)), is}
	}
	always := func(number) bool { return true }
	return []numberForm{
		form("card", `\d{4}(?:_\d{4}){3}_\d{3}|\d{13,19}`, func(n number) bool {
			return isCard(n.digits) || len(n.text) == len(n.digits) && cardCue().MatchString(n.before)
		}),
		form("card", `\d{4}(?:_\d{4}){3}|\d{4}_\d{6}_\d{4,5}`, func(n number) bool { return isCard(n.digits) || !isYears(n.digits) && !n.isReference() }),
		form("phone", `(?:\+ ?\d{1,3}|\(\+\d{1,3}\))_?(?:\(\d{1,4}\)_?)?\d(?:_?\d){5,12}`, func(n number) bool { return len(n.digits) >= 8 && !isAmount().MatchString(n.text) }),
		form("phone", `(?:1_)?(?:\(\d{3}\)_?|\d{3}_)\d{3}_\d{4}`, always),
		form("phone", `(?:\(0\d{1,4}\)|0\d{1,4}/?)(?:_?\d){6,11}`, func(n number) bool {
			return len(n.digits) >= 10 && n.mayBePhone() && !strings.HasPrefix(n.digits, "000")
		}),
		form("phone", `1?[2-9]\d{9}|[2-9]\d\d-\d{4}`, func(n number) bool { return n.mayBePhone() && (len(n.digits) > 7 || n.digits[:3] == "555") }),
		form("phone", `(?:\(\d{1,4}\)|\d)(?:_?\d){6,14}`, func(n number) bool { return phoneCue().MatchString(n.before) && n.mayBePhone() }),
	}
})

func (n number) isReference() bool {
	cue := referenceCue().FindStringIndex(n.before)
	if cue == nil {
		return false
	}
	// In "phone #" and "card id", the word before says what it is.
	word := strings.ToLower(strings.TrimRight(n.before[:cue[0]], " _"))
	return !strings.HasSuffix(word, "phone") && !strings.HasSuffix(word, "card") && !strings.HasSuffix(word, "tel")
}

func (n number) mayBePhone() bool {
	return !n.isReference() && !startsWithDate().MatchString(n.text) && !isAmount().MatchString(n.text)
}

// standsAlone refuses digits that are part of a longer number, an amount of money or a code such as a UUID.
func standsAlone(before, after string) bool {
	isCode := func(r rune) bool { return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	last, size := utf8.DecodeLastRuneInString(before)
	earlier, _ := utf8.DecodeLastRuneInString(before[:len(before)-size])
	next, size := utf8.DecodeRuneInString(after)
	later, _ := utf8.DecodeRuneInString(after[size:])
	switch {
	case unicode.IsDigit(last), unicode.Is(unicode.Sc, last), last == '.' && unicode.IsDigit(earlier):
		return false
	case (isCode(last) || last == '-' && isCode(earlier)) && !phoneCue().MatchString(before) && !cardCue().MatchString(before):
		return false
	}
	return (!isCode(next) || next == 'x') && (next != '-' || !isCode(later)) && (next != '.' || !unicode.IsDigit(later))
}

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}

// isCard applies the issuers' first digits and Luhn's checksum.
func isCard(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i]-'0') << (i % 2)
		sum += digit/10 + digit%10
	}
	return digits[0] >= '2' && digits[0] <= '6' && sum%10 == 0 && !isYears(digits)
}

// isYears recognises a table's heading, such as 2023 2024 2025 2026.
func isYears(digits string) bool {
	return len(digits) == 16 && digits[:2] == "20" && digits[4:6] == "20" && digits[8:10] == "20" && digits[12:14] == "20"
}
