package figure

import "strings"

// stopWords say nothing about which quantity is meant.
const stopWords = `a an the and or but nor of in on at to for from by with within without into onto as is are was were be
	been being am has have had having do does did will would shall should can could may might must it its this that these
	those there their they them he she his her him we our us you your i my me who whom whose which what when where why how
	than then so such also only just not no if each per both either all any some more most less least over under about
	around approximately roughly nearly almost up out off while whereas during between through across after before since
	until s t vs versus compared respectively however very well due including`

// Stem returns the form that a word in lower case shares with its inflections. It is empty for a word such as "the".
func Stem(word string) string {
	if words().stop[word] {
		return ""
	}
	return stem(word)
}

// stem reduces a word's inflections to one form. It need not be a word.
func stem(word string) string {
	if strings.ContainsAny(word, "ﬁﬂ") {
		word = strings.NewReplacer("ﬁ", "fi", "ﬂ", "fl").Replace(word)
	}
	n := len(word)
	switch {
	case n > 4 && strings.HasSuffix(word, "ies"):
		return word[:n-3] + "y"
	case n > 8 && strings.HasSuffix(strings.TrimSuffix(word, "s"), "ment"):
		word = word[:strings.LastIndex(word, "ment")]
	case n > 5 && strings.HasSuffix(word, "ing"):
		word = word[:n-3]
	case n > 4 && strings.HasSuffix(word, "ed"):
		word = word[:n-2]
	case n > 3 && word[n-1] == 's' && word[n-2] != 's':
		word = word[:n-1]
	}
	if n = len(word); n > 8 && strings.HasSuffix(word, "ion") {
		return word[:n-3]
	} else if n > 7 && strings.HasSuffix(word, "er") {
		return word[:n-2]
	}
	if len(word) > 3 {
		return strings.TrimSuffix(word, "e")
	}
	return word
}

// wordID stands for a stem where words are only counted. It is a hash, so it needs no table that documents would share.
type wordID uint32

func idOf(stem string) wordID {
	id := wordID(2166136261) // FNV-1a
	for i := range len(stem) {
		id = (id ^ wordID(stem[i])) * 16777619
	}
	return id
}
