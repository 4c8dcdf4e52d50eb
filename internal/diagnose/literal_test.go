package diagnose

import (
	"slices"
	"testing"
)

func TestLiterals(t *testing.T) {
	const evidence = "The fee is £1,250.00 (20%), due in five days, by 3 March 2026. See https://example.com/fees, section 4.2 or FAQ-17. " +
		"Write to help@example.com. Open Settings > Billing, click Save, then run `pay --now`."
	for answer, want := range map[string][]string{
		"1. Pay £1250 within 5 days, by March 3, 2026: one of the 20% fees.":                        nil,
		"See https://example.com/fees. Mail help@example.com about FAQ-17 and Section 4.2.":         nil,
		"Go to Settings > Billing and click \"Save\", or use `pay --now`.":                          nil,
		"Pay about £1,300, or $1,250, or £20, by 4 March 2026.":                                     {"£1,300", "$1,250", "£20", "4 March 2026"},
		"See https://example.com/refunds, section 4.3 or FAQ-1, or mail support@example.com.":       {"https://example.com/refunds", "4.3", "FAQ-1", "support@example.com"},
		"Go to Settings > Payments and click **Confirm**, or use `pay --later`. It takes six days.": {"Settings > Payments", "Confirm", "pay --later", "six days"},
	} {
		var missing []string
		for _, literal := range Literals(answer, []string{evidence}) {
			if !literal.Found {
				missing = append(missing, answer[literal.Start:literal.End])
			}
		}
		if !slices.Equal(missing, want) {
			t.Errorf("%s: %q are not found", answer, missing)
		}
	}
}

func FuzzLiterals(f *testing.F) {
	f.Add("Pay £6 at www.example.com, then click \"Go\".")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, literal := range Literals(text, []string{text}) {
			if literal.Start < end || literal.End > len(text) {
				t.Fatalf("%+v overlaps another, or the end", literal)
			}
			end = literal.End
		}
	})
}
