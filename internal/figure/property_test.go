package figure

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"holdfast/internal/document"
	"holdfast/internal/testkit"
)

func grouped(n int64, separator string) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + separator + digits[at:]
	}
	return digits
}

func TestAnyWayOfWritingAnAmountReadsBackExactly(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		whole, cents := rapid.Int64Range(0, 999_999_999).Draw(t, "whole"), rapid.Int64Range(0, 99).Draw(t, "cents")
		marks := rapid.SampledFrom([][2]string{{",", "."}, {"", "."}, {".", ","}, {"\u202f", ","}, {"'", "."}}).Draw(t, "marks")
		scale := rapid.SampledFrom([]string{"", "k", " thousand", "m", " million", "bn"}).Draw(t, "scale")
		form := rapid.SampledFrom([]string{"€%s", "EUR %s", "%s euros", "-€%s"}).Draw(t, "form")
		written := fmt.Sprintf(form, fmt.Sprintf("%s%s%02d%s", grouped(whole, marks[0]), marks[1], cents, scale))

		want := Decimal{whole*100 + cents, int(words().scales[strings.TrimSpace(scale)]) - 2}
		if form[0] == '-' {
			want = want.negated()
		}
		got := Scan("It came to " + written + " in all.")
		if len(got) != 1 || got[0].Text != written || got[0].Value != want || got[0].Unit != "€" {
			t.Fatalf("%s reads as %+v", written, got)
		}
	})
}

func inWords(n int64) string {
	for _, scale := range []struct {
		size int64
		name string
	}{{1e6, "million"}, {1e3, "thousand"}, {100, "hundred"}} {
		if n >= scale.size && n%scale.size == 0 {
			return inWords(n/scale.size) + " " + scale.name
		} else if n >= scale.size {
			return inWords(n/scale.size) + " " + scale.name + " " + inWords(n%scale.size)
		}
	}
	for word, value := range words().numbers {
		if value == n {
			return word
		}
	}
	return inWords(n-n%10) + "-" + inWords(n%10)
}

func TestNumbersInWordsReadBack(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		n := rapid.Int64Range(2, 999_999_999).Draw(t, "n")
		if got := Scan("We saw " + inWords(n) + " birds."); len(got) != 1 || got[0].Value.Float() != float64(n) {
			t.Fatalf("%s reads as %+v", inWords(n), got)
		}
	})
}

func TestDecimalArithmeticIsExact(t *testing.T) {
	decimals := rapid.Custom(func(t *rapid.T) Decimal {
		return Decimal{rapid.Int64Range(-1e8, 1e8).Draw(t, "digits"), rapid.IntRange(-4, 4).Draw(t, "exp")}
	})
	testkit.Property(t, func(t *rapid.T) {
		a, b := decimals.Draw(t, "a"), decimals.Draw(t, "b")
		product, fits := a.times(b)
		if a.plus(b).rational().Cmp(new(big.Rat).Add(a.rational(), b.rational())) != 0 || a.compare(b) != a.rational().Cmp(b.rational()) ||
			!fits || product.rational().Cmp(new(big.Rat).Mul(a.rational(), b.rational())) != 0 {
			t.Fatalf("%v and %v", a, b)
		}
	})
}

func TestARoundingIsTracedAndTheNextValueIsNot(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		pounds := rapid.Int64Range(1_000_000, 999_000_000).Draw(t, "pounds")
		e, tenths := evidenceFrom("note", "The cable costs £"+grouped(pounds, ",")+"."), (pounds+50_000)/100_000
		for stated, want := range map[int64]Status{tenths: Traced, tenths + 1: Untraced} {
			draft := fmt.Sprintf("The cable costs £%d.%dm.", stated/10, stated%10)
			if got := e.Trace(document.FromText(draft), nil, Rules{}).Traces()[0].Status; got != want {
				t.Fatalf("%s is %s against £%d", draft, got, pounds)
			}
		}
	})
}

var seeds = []string{
	"£4–5m, 10 to 15%, (3.2) and 1.234,56 € on 5th March 2024 at 2.30pm", "two hundred and a half; ½ of 1 200 000",
	"Open Mon-Fri 9-5pm except Tuesday [S1, clause 4.2(a)].[^1]\n\n[^1]: S1", costs, `{"a": [{"b": "\u00a31 [S1]"}], "c_pct": 0.5}`,
}

func FuzzScan(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, q := range Scan(text) {
			if q.Start < end || q.End <= q.Start || text[q.Start:q.End] != q.Text {
				t.Fatalf("%+v is out of place after offset %d", q, end)
			}
			end = q.End
		}
	})
}

func FuzzTrace(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed, seed)
		f.Add(seed, costs)
	}
	f.Fuzz(func(t *testing.T, draft, evidence string) {
		if !utf8.ValidString(draft) || !utf8.ValidString(evidence) {
			return
		}
		e, doc := evidenceFrom("S1>S2", evidence, "S2", costs), document.FromText(draft)
		tracing := e.Trace(doc, nil, Rules{})
		for _, trace := range tracing.Traces() {
			if string([]rune(draft)[trace.Start:trace.End]) != trace.Text || trace.Faulty() && trace.Message == "" {
				t.Fatalf("%+v", trace)
			}
		}
		tracing.Current()
		tracing.Authoritative([]Authority{NewAuthority("money", []string{"S2"})})
		e.Consistent(doc, Rules{})
		e.Cites(doc, Rules{}, Expected{})
	})
}
