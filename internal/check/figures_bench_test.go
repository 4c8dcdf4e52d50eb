package check

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"holdfast/internal/document"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// reportWriter makes up pages of about 500 words, with 12 figures in prose and a table of 30 on every fourth.
type reportWriter struct {
	random *rand.Rand
	words  *rand.Zipf
}

func (w reportWriter) phrase(length int) string {
	var words []string
	for range length {
		word := ""
		for n := w.words.Uint64() + 100; n > 0; n /= 50 {
			word += string("bdfgklmnrt"[n%10]) + string("aeiou"[n/10%5])
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func (w reportWriter) page(number int) string {
	var page strings.Builder
	fmt.Fprintf(&page, "## Part %s\n\n", w.phrase(2))
	for range 4 {
		fmt.Fprintf(&page, "The %s costs £%d.%dm in %d. Its %s covers %d sites and %d%% of the %s. ",
			w.phrase(3), w.random.IntN(90), w.random.IntN(10), 2020+w.random.IntN(10), w.phrase(3), 2+w.random.IntN(90), w.random.IntN(100), w.phrase(2))
		for range 6 {
			fmt.Fprintf(&page, "The %s of the %s is to %s. ", w.phrase(4), w.phrase(4), w.phrase(4))
		}
		page.WriteString("\n\n")
	}
	if number%4 == 0 {
		page.WriteString("| Item | 2024 (£k) | 2025 (£k) | Units |\n|---|---|---|---|\n")
		for range 10 {
			fmt.Fprintf(&page, "| %s | %d | %d | %d |\n", w.phrase(3), w.random.IntN(1800), w.random.IntN(1800), w.random.IntN(50))
		}
	}
	return page.String() + "\n"
}

// BenchmarkFigureChecks grades a Word draft against ten times as many pages of text, in files of 100 pages, from the
// stored bytes. One page in ten of the draft is invented.
func BenchmarkFigureChecks(b *testing.B) {
	for _, pages := range []int{200, 2000} {
		b.Run(fmt.Sprintf("%d pages", pages), func(b *testing.B) {
			blobs, sample := &record.Memory{}, &record.Sample{}
			keep := func(name string, content []byte) *record.File {
				hash, _ := blobs.Put(content)
				return &record.File{Name: name, Hash: hash}
			}
			random := rand.New(rand.NewPCG(1, 2))
			w := reportWriter{random, rand.NewZipf(random, 1.1, 20, 30_000)}
			var draft, source strings.Builder
			for i := range 10 * pages {
				page := w.page(i / 10)
				if source.WriteString(page); i%100 == 99 {
					item := record.Evidence{ID: fmt.Sprint("S", i/100), Kind: "report", File: keep("source.md", []byte(source.String()))}
					if i == 99 {
						item.SupersededBy = "S1"
					}
					sample.Evidence, page = append(sample.Evidence, item), w.page(i/10)
					source.Reset()
				} else if i%20 == 9 {
					page = strings.ReplaceAll(page, ". \n\n", fmt.Sprintf(" [S%d].\n\n", i/100))
				}
				if i%10 == 9 {
					draft.WriteString(page)
				}
			}
			word, err := document.ToWord(document.FromText(draft.String()))
			if err != nil {
				b.Fatal(err)
			}
			sample.File = keep("draft.docx", word)
			for b.Loop() {
				env, subject := &Env{Blobs: blobs}, NewSubject(&record.Case{}, sample)
				for _, definition := range []record.Value{`"figures"`, `"consistent"`, `"current"`, `"cites"`, `{"authoritative": {"money": "report"}}`} {
					compiled, err := Compile(spec.Node{Value: definition}, env)
					if err != nil {
						b.Fatal(err)
					}
					if verdict := compiled.Run(b.Context(), subject); verdict.Kind == "figures" {
						b.ReportMetric(float64(verdict.Total), "figures")
						b.ReportMetric(float64(len(verdict.Findings)), "findings")
					}
				}
			}
		})
	}
}
