package exact

import (
	"strings"
	"testing"
)

func TestMentions(t *testing.T) {
	for text, want := range map[string]string{
		"-£1,200.50 and (42), 20%":     "-1200.5 42 20",
		"4.2 million, $3m, 5m of rope": "4200000 3000000 5",
		"pages 3-5 of INV-7":           "3 5 7",
		"v1.2.3, A4, 3,14":             "",
		"1,00,000 or .5 or 1e3":        "100000 0.5 1000",
		"USD100, 价格是12元":               "100 12",
		"1e999999999":                  "",
	} {
		var got []string
		for mention := range Mentions(text) {
			got = append(got, Format(mention.Value))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q has %q, want %q", text, got, want)
		}
	}
}

func FuzzMentions(f *testing.F) {
	f.Add("-£1,200.50 and (.42), 2e3k, 4 million", "-5")
	f.Fuzz(func(t *testing.T, text, part string) {
		end := 0
		for mention := range Mentions(text) {
			if mention.Start < end || mention.End <= mention.Start || mention.End > len(text) {
				t.Fatalf("%+v is out of place", mention)
			}
			if again, ok := Parse(Format(mention.Value)); ok && again.Cmp(mention.Value) != 0 {
				t.Fatalf("%v came back as %v", mention.Value, again)
			}
			end = mention.End
		}
		if at := Index(text, part); at >= 0 && !strings.HasPrefix(text[at:], part) {
			t.Fatalf("%q is not at %d", part, at)
		}
	})
}
