package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"holdfast/internal/stats"
)

// BenchmarkCompareStored times the whole of compare: reading the suite, both runs' grades and their first samples.
func BenchmarkCompareStored(b *testing.B) {
	for _, cases := range []int{1000, 10_000} {
		b.Run(fmt.Sprintf("%dx5", cases), func(b *testing.B) {
			dir, random := b.TempDir(), stats.NewRand(1)
			must := func(_ any, err error) {
				if err != nil {
					b.Fatal(err)
				}
			}
			must(nil, os.WriteFile(filepath.Join(dir, "holdfast.yaml"), []byte("target: {outputs: rows.jsonl}\nchecks: [equals: true]\n"), 0o666))
			for _, label := range []string{"before", "after"} {
				var rows []byte
				for i := range 5 * cases {
					rows = fmt.Appendf(rows, `{"id": "c%d", "sample": %d, "bucket": "b%d", "output": %v}`+"\n", i/5, i%5, i/5%4, random.Float64() < 0.8)
				}
				must(nil, os.WriteFile(filepath.Join(dir, "rows.jsonl"), rows, 0o666))
				e := New(Options{Dir: dir})
				must(e.Run(b.Context(), RunOptions{Label: label}))
				must(nil, e.Close())
			}
			for b.Loop() {
				e := New(Options{Dir: dir})
				must(e.Compare(b.Context(), "before", "after", CompareOptions{}))
				must(nil, e.Close())
			}
		})
	}
}
