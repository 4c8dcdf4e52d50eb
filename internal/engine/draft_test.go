package engine

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"holdfast/internal/document"
	"holdfast/internal/record"
)

// madeUpPages writes pages of about 500 words with 20 figures and a table each. Page n is the same in every call, so
// a draft of some pages is supported by evidence that includes them.
func madeUpPages(first, count, step int) string {
	syllables := strings.Fields("ba con del fer gan hol ist jun kel lor man nor pel quar ris sul ter ul ven wick")
	var text strings.Builder
	for page := first; page < first+count*step; page += step {
		random := rand.New(rand.NewPCG(uint64(page), 1))
		word := func() string {
			n := int(8000 * random.Float64() * random.Float64() * random.Float64()) // a few words are common, and most are rare
			return syllables[n%20] + syllables[n/20%20] + syllables[n/400]
		}
		fmt.Fprintf(&text, "# Scheme %s %s %s\n\n", word(), word(), word())
		for sentence := range 32 {
			fmt.Fprintf(&text, "The %s %s of the %s will %s a %s %s with %s", word(), word(), word(), word(), word(), word(), word())
			if sentence%3 == 0 {
				fmt.Fprintf(&text, " at a needed cost of £%d,%03d", 1+random.IntN(999), random.IntN(1000))
			}
			text.WriteString([]string{". ", ". ", ". ", ".\n\n"}[sentence%4])
		}
		text.WriteString("| Item | 2026 | 2027 | 2028 |\n|-|-|-|-|\n")
		for range 3 {
			fmt.Fprintf(&text, "| %s %s | %d | %d | %d |\n", word(), word(), random.IntN(90_000), random.IntN(90_000), random.IntN(90_000))
		}
		text.WriteString("\n")
	}
	return text.String()
}

func writeMadeUp(b *testing.B, path, text string) string {
	content := []byte(text)
	if filepath.Ext(path) == ".docx" {
		content, _ = document.ToWord(document.FromText(text))
	}
	if err := os.WriteFile(path, content, 0o666); err != nil {
		b.Fatal(err)
	}
	return path
}

// BenchmarkGradeDraft reads and grades a docx against ten times as many pages of evidence, with nothing cached.
func BenchmarkGradeDraft(b *testing.B) {
	const sources = 20
	for _, pages := range []int{200, 2000} {
		for _, ending := range []string{".docx", ".txt"} {
			b.Run(fmt.Sprintf("%d pages/evidence%s", pages, ending), func(b *testing.B) {
				dir, evidence, each := b.TempDir(), b.TempDir(), 10*pages/sources
				for i := range sources {
					writeMadeUp(b, filepath.Join(evidence, fmt.Sprint("source-", i, ending)), madeUpPages(i*each, each, 1))
				}
				text, template := madeUpPages(0, pages, 10), ""
				for line := range strings.Lines(text) {
					if strings.HasPrefix(line, "# ") {
						template += line + "Why is it needed? How much will it cost?\n"
					}
				}
				options := DraftOptions{
					File: writeMadeUp(b, filepath.Join(dir, "paper.docx"), text), Evidence: []string{evidence},
					Template: writeMadeUp(b, filepath.Join(dir, "template.docx"), template),
				}
				for b.Loop() {
					e := New(Options{Dir: dir})
					result, err := e.GradeDraft(b.Context(), options)
					if err != nil || result.Level != 2 || result.Status == record.Pass || e.Close() != nil {
						b.Fatalf("%v: %+v", err, result.Standing)
					}
				}
			})
		}
	}
}
