package retrieval

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// KindKey is what the spellings of one kind share. Kinds are typed by hand, so "Case studies" is "case_study".
func KindKey(kind string) string {
	words := strings.FieldsFunc(cases.Fold().String(norm.NFKC.String(kind)), func(r rune) bool { return strings.ContainsRune(" _-.", r) })
	folded := strings.Join(words, " ")
	return cmp.Or(strings.TrimRight(folded, "iesy"), folded)
}

// Respell gives a kind the spelling that it has among some others, if it is one of them.
func Respell(kind string, others []string) string {
	if kind == "" || slices.Contains(others, kind) {
		return kind
	}
	key := KindKey(kind)
	if at := slices.IndexFunc(others, func(other string) bool { return KindKey(other) == key }); at >= 0 {
		return others[at]
	}
	return kind
}
