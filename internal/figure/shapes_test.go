package figure

import (
	"fmt"
	"strings"
	"testing"

	"holdfast/internal/document"
)

// BenchmarkShapes traces texts of the shapes that would make the work quadratic, each against a copy with other values.
func BenchmarkShapes(b *testing.B) {
	for _, shape := range []struct{ name, opening, repeated string }{
		{"one sentence", "", "site %d has cable, "},
		{"one paragraph", "", "The cable cost rose by £%d in total [S1]. "},
		{"only digits", "", "%d "},
		{"one long table", "| Item | Cost |\n|-|-|\n", "| Total cable | %d |\n"},
		{"one wide row", "|", " %d |"},
		{"many tables", "", "| Item | 2024 |\n|-|-|\n| Cable | %d |\n\n"},
		{"brackets", "", "([clause %d "},
		{"times", "", "Monday 9:00 to %d "},
	} {
		for _, count := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(shape.name, " ", count), func(b *testing.B) {
				var draft, evidence strings.Builder
				for i := range count {
					fmt.Fprintf(&draft, shape.repeated, 3*i)
					fmt.Fprintf(&evidence, shape.repeated, 7*i)
				}
				for b.Loop() {
					e, doc := evidenceFrom("S1", shape.opening+evidence.String()), document.FromText(shape.opening+draft.String())
					e.Trace(doc, nil, Rules{}).Figures()
					e.Consistent(doc, Rules{})
					e.Cites(doc, Rules{}, Expected{})
				}
			})
		}
	}
}
