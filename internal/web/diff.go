package web

import (
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const (
	diffedBytes  = 40 << 10 // of each side, from where they first differ
	contextBytes = 240      // shown on each side of a change
	contextLines = 2
)

// The kinds of edit.
const (
	removed = "del"
	added   = "ins"
	skipped = "gap"
)

// edit is a run of words that one side has or, with no Kind, that both have.
type edit struct{ Kind, Text string }

// tokens divides a text into words and single other characters.
func tokens(text string) (all []string) {
	start, inWord := 0, false
	for i, r := range text {
		isWord := (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) && !unicode.Is(unicode.Han, r)
		if (r == '.' || r == ',') && i > 0 && i+1 < len(text) { // a figure is one word
			isWord = unicode.IsDigit(rune(text[i-1])) && unicode.IsDigit(rune(text[i+1]))
		}
		if i > start && (!isWord || !inWord) {
			all, start = append(all, text[start:i]), i
		}
		inWord = isWord
	}
	return append(all, text[start:])
}

// wordEdits lists all the edits that turn one text into another.
func wordEdits(before, after string) (edits []edit) {
	a, b := tokens(before), tokens(after)
	var diffs []lcs.Diff
	for _, d := range lcs.DiffLines(a, b) {
		// Changes with only a space between them read as one.
		if last := len(diffs) - 1; last >= 0 && d.Start-diffs[last].End <= 1 && strings.Trim(strings.Join(a[diffs[last].End:d.Start], ""), " ") == "" {
			diffs[last].End, diffs[last].ReplEnd = d.End, d.ReplEnd
		} else {
			diffs = append(diffs, d)
		}
	}
	add := func(kind string, words []string) {
		if text := strings.Join(words, ""); text != "" {
			edits = append(edits, edit{kind, text})
		}
	}
	at := 0
	for _, d := range diffs {
		for d.Start < d.End && d.ReplStart < d.ReplEnd && a[d.Start] == b[d.ReplStart] {
			d.Start, d.ReplStart = d.Start+1, d.ReplStart+1
		}
		add("", a[at:d.Start])
		add(removed, a[d.Start:d.End])
		add(added, b[d.ReplStart:d.ReplEnd])
		at = d.End
	}
	add("", a[at:])
	return edits
}

// wordDiff is wordEdits for a page: long stretches that did not change are left out. It is nil for equal texts.
func wordDiff(before, after string) (shown []edit) {
	if before == after {
		return nil
	}
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	from := boundary(before, same-4*contextBytes)
	endBefore, endAfter := boundary(before, from+diffedBytes), boundary(after, from+diffedBytes)
	edits := wordEdits(before[from:endBefore], after[from:endAfter])
	if endBefore < len(before) || endAfter < len(after) {
		// The last change may only be where the two were cut.
		for len(edits) > 3 && edits[len(edits)-1].Kind != "" {
			edits = edits[:len(edits)-1]
		}
		edits = append(edits, edit{skipped, "the rest is too long to compare here"})
	}
	for i, e := range edits {
		lead, tail := contextOf(e.Text)
		if i == 0 {
			lead = ""
		}
		if i == len(edits)-1 {
			tail = ""
		}
		if e.Kind != "" || len(e.Text)-len(lead)-len(tail) < contextBytes/4 {
			shown = append(shown, e)
		} else {
			shown = append(shown, edit{Text: lead}, edit{skipped, "unchanged"}, edit{Text: tail})
		}
	}
	return shown
}

// contextOf returns the first and the last few lines of a text, or as much of them as is short.
func contextOf(text string) (lead, tail string) {
	lines := strings.SplitN(text[:boundary(text, contextBytes)], "\n", contextLines+2)
	lead = strings.Join(lines[:min(len(lines), contextLines+1)], "\n")
	lines = strings.Split(text[boundary(text, len(text)-contextBytes):], "\n")
	return lead, strings.Join(lines[max(0, len(lines)-contextLines-1):], "\n")
}

// diffLine is a line of a unified diff, with the words in it that changed.
type diffLine struct {
	Kind  string
	Edits []edit
}

// diffLines reads the diff of a request, as the gate wrote it.
func diffLines(diff string) (lines []diffLine) {
	var sides [2][]string
	flush := func() {
		edits := wordEdits(strings.Join(sides[0], "\n"), strings.Join(sides[1], "\n"))
		for side, kind := range []string{removed, added} {
			if sides[side] != nil {
				lines = append(lines, linesOfSide(edits, kind)...)
			}
		}
		sides = [2][]string{}
	}
	for line := range strings.Lines(diff) {
		sign, text := line[0], strings.TrimSuffix(line[1:], "\n")
		if side := strings.IndexByte("-+", sign); side >= 0 {
			sides[side] = append(sides[side], text)
			continue
		}
		flush()
		if rest, isCount := strings.CutPrefix(text, "@ and "); sign != '@' {
			lines = append(lines, diffLine{Edits: []edit{{Text: text}}})
		} else if isCount {
			lines = append(lines, diffLine{skipped, []edit{{Text: "and " + rest}}})
		} else if lines != nil {
			lines = append(lines, diffLine{Kind: skipped})
		}
	}
	flush()
	return lines
}

func linesOfSide(edits []edit, kind string) []diffLine {
	lines := []diffLine{{Kind: kind}}
	for _, e := range edits {
		if e.Kind != "" && e.Kind != kind {
			continue
		}
		for i, text := range strings.Split(e.Text, "\n") {
			if i > 0 {
				lines = append(lines, diffLine{Kind: kind})
			}
			if last := &lines[len(lines)-1]; text != "" {
				last.Edits = append(last.Edits, edit{e.Kind, text})
			}
		}
	}
	return lines
}
