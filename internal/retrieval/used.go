package retrieval

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"holdfast/internal/document"
)

var minorWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for _, w := range strings.Fields(`a about after all also am an and any are as at be because been before being both but by
		can can't cannot could did do does doesn't don't each for from had has have he her here him his how however i i'm i've if in
		into is isn't it its just may me more most much must my no not of on once one only or other our out over own same she should
		so some sorry such than that the their them then there these they this those through to too under until up us very was we were
		what when where which while who whom why will with would yes you your`) {
		set[w] = true
	}
	return set
})

// stem strips the commonest English endings, so that "migrated" meets "migrates".
func stem(w string) string {
	for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
		if root, found := strings.CutSuffix(w, ending); found && len(root) > 2 {
			return root
		}
	}
	return strings.ReplaceAll(w, ",", "")
}

func termsOf(text string) map[string]bool {
	terms := map[string]bool{}
	for _, w := range wordsOf(text) {
		if !minorWords()[w.text] {
			terms[stem(w.text)] = true
		}
	}
	return terms
}

// Used tells which of the offered items an answer drew on: those that it cites, those that it names, and those whose
// wording it takes. What the question already said shows nothing.
func Used(question, answer string, offered []Item) []bool {
	used, asked := make([]bool, len(offered)), termsOf(question)
	names, named := &nameIndex{}, map[string]bool{}
	holders := map[string][]int{}
	for i, item := range offered {
		for _, name := range item.Names {
			names.add(name, item.ID)
		}
		for term := range termsOf(item.Text) {
			if !asked[term] {
				holders[term] = append(holders[term], i)
			}
		}
	}
	mark := func(text string, as bool) {
		for _, owners := range names.mentions(text) {
			for _, id := range owners {
				named[id] = as
			}
		}
	}
	mark(answer, true)
	mark(question, false)
	for i, item := range offered {
		used[i] = named[item.ID] || cites(answer, item.ID) && !cites(question, item.ID)
	}
	for line := range strings.Lines(answer) {
		for _, span := range document.Sentences(line) {
			var terms []string
			for term := range termsOf(line[span.Start:span.End]) {
				if !asked[term] {
					terms = append(terms, term)
				}
			}
			attribute(terms, holders, used)
		}
	}
	return used
}

// attribute credits the item that holds most of a sentence's terms, then the one that holds most of the rest, and so on.
func attribute(terms []string, holders map[string][]int, used []bool) {
	const few, plenty = 2, 4
	for total := len(terms); len(terms) > 0; {
		best, most := bestHolders(terms, holders)
		if most < plenty && (most < few || 3*most < total) && (most < total || len(best) > 1) {
			return
		}
		// Items that match equally cannot be told apart, unless the answer is already known to use one of them.
		if known := slices.IndexFunc(best, func(i int) bool { return used[i] }); known >= 0 {
			best = best[known : known+1]
		}
		for _, i := range best {
			used[i] = true
		}
		terms = slices.DeleteFunc(terms, func(term string) bool {
			return slices.ContainsFunc(holders[term], func(i int) bool { return slices.Contains(best, i) })
		})
	}
}

func bestHolders(terms []string, holders map[string][]int) (best []int, most int) {
	held := map[int]int{}
	for _, term := range terms {
		for _, i := range holders[term] {
			held[i]++
			most = max(most, held[i])
		}
	}
	for i, count := range held {
		if count == most {
			best = append(best, i)
		}
	}
	slices.Sort(best)
	return best, most
}

// cites finds an id whole. One that is only digits or only letters could be prose, and needs brackets or quotes.
func cites(text, id string) bool {
	plain := strings.TrimFunc(id, unicode.IsDigit) == "" || strings.TrimFunc(id, unicode.IsLetter) == ""
	for from := 0; id != ""; {
		at := strings.Index(text[from:], id)
		if at < 0 {
			break
		}
		before, after := text[:from+at], text[from+at+len(id):]
		if !continuesID(before, after) && (!plain || bracketed(before, after)) {
			return true
		}
		from += at + 1
	}
	return false
}

func continuesID(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(before, "-"))
	if after != "" && strings.ContainsRune("-./", rune(after[0])) {
		after = after[1:]
	}
	next, _ := utf8.DecodeRuneInString(after)
	return slices.ContainsFunc([]rune{last, next}, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
}

func bracketed(before, after string) bool {
	const reach = 80
	if strings.HasSuffix(before, `"`) && strings.HasPrefix(after, `"`) && !strings.HasPrefix(after, `":`) {
		return true
	}
	before = before[max(0, len(before)-reach):]
	after = strings.TrimLeft(after, " ")
	return strings.LastIndexByte(before, '[') > strings.LastIndexByte(before, ']') && after != "" && strings.IndexByte("],;", after[0]) >= 0
}
