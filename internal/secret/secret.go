// Package secret finds credentials and replaces them with named placeholders.
package secret

import (
	"net/url"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"holdfast/internal/record"
)

const (
	// A shorter value, or a lower-case word shorter than minWord, would also match ordinary text.
	minLength = 8
	minWord   = 12

	opening, closing = "[secret:", "]"
)

// Placeholder is what stands for a credential wherever text is stored.
func Placeholder(name string) string { return opening + name + closing }

var placeholders = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(regexp.QuoteMeta(opening) + `[\w.-]*\]`) })

// FirstPlaceholder returns the first placeholder in text, or "".
func FirstPlaceholder(text string) string { return placeholders().FindString(text) }

// QuotePlaceholders keeps the placeholders in a regular expression from being read as sets of characters.
func QuotePlaceholders(pattern string) string {
	return placeholders().ReplaceAllStringFunc(pattern, func(found string) string { return "(?:" + regexp.QuoteMeta(found) + ")" })
}

// Set is the credentials known so far. Its zero value is empty, and it is safe for concurrent use.
type Set struct {
	mu       sync.RWMutex
	starts   [1 << 16]bool       // the first two bytes of every value: most text is passed over on this alone
	byPrefix map[string][]secret // by the first minLength bytes, longest value first
	count    atomic.Int64
}

type secret struct{ name, value string }

// Add makes a value a secret, also as it is written in JSON and in a URL. A value keeps its first name.
func (s *Set) Add(name, value string) {
	value = strings.TrimSpace(value)
	if len(value) < minLength || len(value) < minWord && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") == "" || strings.Contains(value, opening) {
		return
	}
	if known, found := s.startOf(value); found && known.value == value {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.count.Add(1)
	if s.byPrefix == nil {
		s.byPrefix = map[string][]secret{}
	}
	for _, form := range spellings(value) {
		s.starts[pair(form)] = true
		same := s.byPrefix[form[:minLength]]
		at := sort.Search(len(same), func(i int) bool { return len(same[i].value) < len(form) })
		s.byPrefix[form[:minLength]] = slices.Insert(same, at, secret{name, form})
	}
}

// spellings lists the ways in which encoders write a value. A tool's arguments are JSON inside JSON.
func spellings(value string) []string {
	escape := func(text string) string {
		quoted := record.String(text)
		return string(quoted[1 : len(quoted)-1])
	}
	once := escape(value)
	forms := []string{value, url.QueryEscape(value), url.PathEscape(value)}
	for _, form := range []string{once, strings.ReplaceAll(once, "/", `\/`), strings.NewReplacer("&", `\u0026`, "<", `\u003c`, ">", `\u003e`).Replace(once)} {
		forms = append(forms, form, escape(form))
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

// Len counts the secrets. It only grows.
func (s *Set) Len() int { return int(s.count.Load()) }

// AddHidden reports whether text is what scrubbed was before its credentials became unnamed placeholders, and learns
// them. A placeholder stands for one unbroken word, so it cannot take in a change to the text around it.
func (s *Set) AddHidden(scrubbed, text string) bool {
	pieces := strings.Split(scrubbed, Placeholder(""))
	rest, same := strings.CutPrefix(text, pieces[0])
	if !same {
		return false
	}
	var hidden []string
	for _, piece := range pieces[1:] {
		end := len(rest)
		if piece != "" && len(rest) >= minLength {
			end = minLength + strings.Index(rest[minLength:], piece)
		}
		if end < minLength || strings.ContainsAny(rest[:end], " \"\\\n") {
			return false
		}
		hidden, rest = append(hidden, rest[:end]), rest[end+len(piece):]
	}
	if rest != "" {
		return false
	}
	for _, value := range hidden {
		s.Add("recorded", value)
	}
	return true
}

func pair(text string) int { return int(text[0])<<8 | int(text[1]) }

func (s *Set) startOf(text string) (secret, bool) {
	at, found := s.next(text, 1)
	return found, at == 0
}

// next finds the first secret that starts before limit. The index is -1 when there is none.
func (s *Set) next(text string, limit int) (int, secret) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for i := range min(limit, len(text)-minLength+1) {
		if !s.starts[pair(text[i:])] {
			continue
		}
		for _, known := range s.byPrefix[text[i:i+minLength]] {
			if strings.HasPrefix(text[i:], known.value) {
				return i, known
			}
		}
	}
	return -1, secret{}
}

// Match is where a secret stands in some text.
type Match struct {
	Name       string
	Start, End int
}

// Find lists the secrets in text, in order.
func (s *Set) Find(text string) (matches []Match) {
	for done := 0; ; {
		at, found := s.next(text[done:], len(text))
		if at < 0 {
			return matches
		}
		matches = append(matches, Match{found.name, done + at, done + at + len(found.value)})
		done += at + len(found.value)
	}
}

// Scrub replaces every known secret in text.
func (s *Set) Scrub(text string) string {
	matches := s.Find(text)
	if matches == nil {
		return text
	}
	var clean strings.Builder
	done := 0
	for _, match := range matches {
		clean.WriteString(text[done:match.Start] + Placeholder(match.Name))
		done = match.End
	}
	return clean.String() + text[done:]
}

// ScrubValue is Scrub for JSON, which stays valid even when a secret was written as a number.
func (s *Set) ScrubValue(value record.Value) record.Value {
	clean := s.Scrub(string(value))
	if clean == string(value) {
		return value
	}
	return record.String(clean).Parsed()
}

// Unnamed takes the names out of placeholders, so that texts compare equal whichever variable held each credential.
func Unnamed(text string) string {
	if !strings.Contains(text, opening) {
		return text
	}
	pieces := strings.Split(text, opening)
	for i := 1; i < len(pieces); i++ {
		if _, after, closed := strings.Cut(pieces[i], closing); closed {
			pieces[i] = closing + after
		}
	}
	return strings.Join(pieces, opening)
}
