package personal

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	fewestDigits = 7
	cueBytes     = 48 // how far from a number the words about it are read
)

const phoneWords = `phone|mobile|whatsapp|wa\.me|msisdn|tel[eé]fon|m[oó]vil|celular|电话|電話|手机|(?:\b|_)(?:tel|t[eé]l|ph|mob|fax|cell|handy)(?:\b|_)`

var (
	phoneNamed   = pattern(`(?i)(?:` + phoneWords + `)\D{0,32}$`)
	phoneCue     = pattern(`(?i)(?:` + phoneWords + `|(?:\b|_)(?:call|dial|ring|text|sms|reach)(?:\b|_)|callback|contact|(?:my|his|her|their|our|new) number)\D{0,24}$`)
	phoneFollows = pattern(`(?i)^\W{0,3}(?:is (?:my|his|her|their|our|the) (?:\w+ )?(?:phone|mobile|cell|number)|(?:phone|mobile|cell|fax)\))`)
	cardCue      = pattern(`(?i)(?:card|visa|amex|\bcc\b|\bpan\b)\D{0,24}$`)
	referenceCue = pattern(`(?:(?i:(?:\b|_)(?:order|item|invoice|ticket|account|tracking|serial|sku|isbn|time(?:stamp)?|ref(?:erence)?|po|id)|#)` +
		`|Id|[a-z](?:ID|Order|Invoice|Ticket|Ref(?:erence)?))(?i:[ _]?(?:number|no\.?|is))*\W{0,3}$`)
	amountCue = pattern(`(?i)(?:value|amount|total|price|revenue|cost|balance|median|\b(?:fee|sum|paid|USD|EUR|GBP|CHF))s?(?: (?:is|was|are|were|of))?\W{0,3}$`)
	unit      = pattern(`^ ?(?:[\p{Sc}%](?:\D|$)|(?:USD|EUR|GBP|CHF|dollars|euros|pounds)\b)`)

	startsWithDate = pattern(`^(?:\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./](?:19|20)\d\d)(?:\D|$)`)
	isDecimal      = pattern(`^(?:\+?\d+\.\d\d?|\+\d{1,3}\.\d{1,7})$`)
	isRound        = pattern(`^(?:\d+00 )+\d+00$`)
	isYears        = pattern(`^(?:20\d\d){4}$`)
	isIssued       = pattern(`^(?:4\d{12}|3[47]\d{13}|3[0689]\d{12}|(?:2[2-7]|3[05689]|[4-6]\d)\d{14}|(?:35|4\d|5[06-8]|6\d)\d{17}|(?:50|6[27])\d{15,16})$`)
)

// number is some digits as they were written, with the text around them.
type number struct{ text, digits, before, after string }

type numberForm struct {
	kind    string
	pattern *regexp.Regexp
	is      func(number) bool
}

// numberForms are tried in order. In their patterns, _ is one separator, and ~ is any gap that a card's groups may have.
var numberForms = sync.OnceValue(func() []numberForm {
	gaps := strings.NewReplacer("_", `[ .-]`, "~", `(?: ?[-./_+,] ?|\s{1,3})`)
	form := func(kind, expression string, is func(number) bool) numberForm {
		return numberForm{kind, regexp.MustCompile(gaps.Replace(expression)), is}
	}
	return []numberForm{
		form("card", `\d{4}(?:_\d{4}){3}_\d{3}|\d{13,19}`, func(n number) bool {
			return n.isCard() || len(n.text) == len(n.digits) && cardCue().MatchString(n.before) && !n.isReference()
		}),
		form("card", `\d{4}(?:_\d{4}){3}|\d{4}_\d{6}_\d{4,5}`, func(n number) bool { return n.isCard() || !isYears().MatchString(n.digits) && n.mayBePersonal() }),
		form("card", `\d{4}(?:~\d{4}){3}|\d{4}~\d{6}~\d{4,5}|\d{4}(?:~\d{4}){2}~\d{3}|\d{8}~\d{8}`, number.isCard),
		form("phone", `(?:\+ ?\d{1,3}|\(\+\d{1,3}\))_?(?:\(\d{1,4}\)_?)?\d(?:_?\d){5,12}`, func(n number) bool {
			return len(n.digits) >= 8 && !isDecimal().MatchString(n.text) && !unit().MatchString(n.after)
		}),
		form("phone", `(?:1_)?(?:\(\d{3}\)_?|\d{3}(?:[ ./-]| - ))\d{3}(?:_| - )\d{4}`, func(n number) bool {
			return n.mayBePersonal() || n.digits[0] >= '2' && !isRound().MatchString(n.text)
		}),
		form("phone", `(?:\(0\d{1,4}\)|0\d{1,4}(?: ?/ ?)?)(?:_?\d){6,11}`, func(n number) bool {
			longest := 11 // but for a call abroad, more is two numbers side by side
			if strings.HasPrefix(n.digits, "00") || strings.Count(n.text, " ") < 3 {
				longest = 16
			}
			grouped := len(n.digits) == 9 && strings.ContainsAny(n.text, " /)")
			return (len(n.digits) >= 10 || grouped) && len(n.digits) <= longest && n.mayBePersonal() && !strings.HasPrefix(n.digits, "000")
		}),
		// With no + or trunk prefix: British, Chinese, Brazilian and Indian mobiles, and North American numbers.
		form("phone", `44 ?7\d{3} ?\d{3} ?\d{3}|1[3-9]\d_\d{4}_\d{4}|\(\d{2,4}\) ?\d{3,5}_\d{4}|[6-9]\d{4} \d{5}|1?[2-9]\d{9}|555-\d{4}`, number.mayBePersonal),
		form("phone", `(?:\(\d{1,4}\)|\d)(?:_?\d){6,14}`, func(n number) bool {
			return (phoneCue().MatchString(n.before) || phoneFollows().MatchString(n.after)) && n.mayBePersonal()
		}),
	}
})

// digitRuns finds the stretches of digits and separators that are long enough to hold a number, so that prose is not searched.
func digitRuns(text string) (runs [][2]int) {
	start, digits := 0, 0
	for at := range len(text) + 1 {
		switch {
		case at < len(text) && text[at] >= '0' && text[at] <= '9':
			digits++
		case at == len(text) || strings.IndexByte(" \t\r\n()+,-./_", text[at]) < 0:
			if digits >= fewestDigits {
				runs = append(runs, [2]int{start, at})
			}
			start, digits = at+1, 0
		}
	}
	return runs
}

// find looks between two places in a text.
func (f numberForm) find(label, text string, from, to int) (details []detail) {
	for at := from; at < to; {
		span := f.pattern.FindStringIndex(text[at:to])
		if span == nil {
			break
		}
		start := at + span[0]
		before := text[max(0, start-cueBytes):start]
		if start < cueBytes {
			before = label + before
		}
		if at = start + f.length(before, text[start:], span[1]-span[0]); at > start {
			details = append(details, detail{f.kind, digitsOf(text[start:at]), start, at})
		} else {
			// A number may begin in the middle of what was refused, though never in the middle of its digits.
			at = max(start+1, len(text)-len(strings.TrimLeft(text[start:], "0123456789")))
		}
	}
	return details
}

// length says how much of a match at the start of text is a number of this form. The match may have run into the next.
func (f numberForm) length(before, text string, matched int) int {
	for ; matched > 0; matched = strings.LastIndexByte(text[:matched], ' ') {
		n := number{text[:matched], digitsOf(text[:matched]), before, text[matched:min(len(text), matched+cueBytes)]}
		if n.standsAlone() && f.pattern.FindString(n.text) == n.text && f.is(n) {
			return matched
		}
	}
	return 0
}

// mayBePersonal is false for what reads as a date, an amount or a reference.
func (n number) mayBePersonal() bool {
	return !startsWithDate().MatchString(n.text) && !isDecimal().MatchString(n.text) && !n.isAmount() && !n.isReference()
}

func (n number) isAmount() bool {
	round := isRound().MatchString(n.text) && !phoneNamed().MatchString(n.before)
	return round || amountCue().MatchString(n.before) || unit().MatchString(n.after)
}

// isReference is false in "phone #", "card id" and "the mobile on my account is", where an earlier word says what it is.
func (n number) isReference() bool {
	cue := referenceCue().FindStringIndex(n.before)
	if cue == nil {
		return false
	}
	earlier := strings.ToLower(strings.TrimRight(n.before[:cue[0]], " _"))
	if strings.Contains(n.before[cue[0]:], "account") {
		return !phoneNamed().MatchString(earlier)
	}
	return !strings.HasSuffix(earlier, "card") && !strings.HasSuffix(earlier, "phone") && !strings.HasSuffix(earlier, "tel")
}

// standsAlone refuses digits that are part of a longer number, an amount of money or a code such as a UUID.
func (n number) standsAlone() bool {
	isCode := func(r rune) bool { return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	last, size := utf8.DecodeLastRuneInString(n.before)
	earlier, _ := utf8.DecodeLastRuneInString(n.before[:len(n.before)-size])
	next, size := utf8.DecodeRuneInString(n.after)
	later, _ := utf8.DecodeRuneInString(n.after[size:])
	switch {
	case unicode.IsDigit(last), unicode.Is(unicode.Sc, last), last == '.' && unicode.IsDigit(earlier):
		return false
	case (isCode(last) || last == '-' && isCode(earlier)) && !phoneCue().MatchString(n.before) && !cardCue().MatchString(n.before):
		return false
	}
	extension := next == 'x' || strings.HasPrefix(n.after, "ext")
	return (!isCode(next) || extension) && (next != '-' || !isCode(later)) && (next != '.' || !unicode.IsDigit(later))
}

// isCard applies the issuers' first digits and lengths, and Luhn's checksum.
func (n number) isCard() bool {
	sum := 0
	for i := range len(n.digits) {
		digit := int(n.digits[len(n.digits)-1-i]-'0') << (i % 2)
		sum += digit/10 + digit%10
	}
	return sum%10 == 0 && isIssued().MatchString(n.digits)
}

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}
