package draft

import (
	"slices"
	"strings"

	"holdfast/internal/document"
)

const (
	shingleWords = 5
	// deliveredShare lets a passage lose a few words to layout on its way into the file.
	deliveredShare = 0.8
)

var citationMark = lazyRegexp(`\[[^\]]{1,40}\]`)

// uncited is a text without its citation marks, which a file may write another way.
func uncited(text string) string {
	if !strings.Contains(text, "[") {
		return text
	}
	return citationMark().ReplaceAllString(text, " ")
}

func wordsOf(text string) []string { return strings.Fields(document.Wording(uncited(text))) }

func shingles(words []string) []string {
	runs := make([]string, 0, len(words))
	for end := shingleWords; end <= len(words); end++ {
		runs = append(runs, strings.Join(words[end-shingleWords:end], " "))
	}
	return runs
}

// Texts tells whether some texts hold a passage.
type Texts struct {
	wording  strings.Builder
	shingles map[string]bool
}

// Add takes in one more text.
func (t *Texts) Add(text string) {
	words := wordsOf(text)
	if t.shingles == nil {
		t.shingles = make(map[string]bool, len(words))
	}
	t.wording.WriteString(" " + strings.Join(words, " ") + " ")
	for _, run := range shingles(words) {
		t.shingles[run] = true
	}
}

// Delivered returns the words of a document, as one run across its paragraphs and cells.
func Delivered(doc *document.Document) *Texts {
	var stated strings.Builder
	for _, passage := range doc.Passages() {
		stated.WriteString(passage.Text + "\n")
	}
	texts := &Texts{}
	texts.Add(stated.String())
	return texts
}

// Middle is a passage without its first and last sentences, which a rewrite usually keeps.
func Middle(passage string) string {
	var sentences []string
	for _, p := range document.FromText(passage).Passages() {
		for _, span := range document.Sentences(p.Text) {
			sentences = append(sentences, p.Text[span.Start:span.End])
		}
	}
	last := len(sentences)
	if last > 2 && document.CountWords(strings.Join(sentences[1:last-1], " ")) >= shingleWords {
		last--
	}
	if last > 1 {
		return strings.Join(sentences[1:last], " ")
	}
	return strings.Join(sentences, " ")
}

// Holds reports whether the middle of a passage is in the texts. Where the passage revises an earlier text, only the
// words that it changed can show that the revision arrived.
func (t *Texts) Holds(passage string, earlier *Texts) bool {
	middle := wordsOf(Middle(passage))
	sample := shingles(middle)
	if len(sample) == 0 {
		return strings.Contains(t.wording.String(), " "+strings.Join(middle, " ")+" ") && t.share(shingles(wordsOf(passage))) >= deliveredShare
	}
	if changed := slices.DeleteFunc(slices.Clone(sample), func(run string) bool { return earlier.shingles[run] }); len(changed) > 0 {
		sample = changed
	}
	return t.share(sample) >= deliveredShare
}

func (t *Texts) share(runs []string) float64 {
	found := 0
	for _, run := range runs {
		if t.shingles[run] {
			found++
		}
	}
	if len(runs) == 0 {
		return 1
	}
	return float64(found) / float64(len(runs))
}

// Revises reports whether the texts hold another version of a passage: its opening, or much of its wording.
func (t *Texts) Revises(passage string) bool {
	const revisedShare = 0.25
	runs := shingles(wordsOf(passage))
	return len(runs) > 0 && (t.shingles[runs[0]] || t.share(runs) >= revisedShare)
}
