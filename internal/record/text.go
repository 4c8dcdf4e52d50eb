package record

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Clip shortens text to one line of at most limit code points, for a message.
func Clip(text string, limit int) string {
	cut := len(text) > 8*limit
	if cut {
		text = strings.ToValidUTF8(text[:8*limit], "")
	}
	text = strings.ToValidUTF8(strings.Join(strings.Fields(text), " "), "\uFFFD")
	if utf8.RuneCountInString(text) <= limit && !cut {
		return text
	}
	line := []rune(text)
	return string(line[:min(len(line), limit-1)]) + "…"
}

// Count writes a number with its noun: "1 case", "2 cases".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Money writes US dollars with enough places to show a small amount.
func Money(dollars float64) string {
	if dollars < 0 {
		return "-" + Money(-dollars)
	}
	places := 2
	if dollars > 0 && dollars < 1 {
		places = min(9, 2-int(math.Floor(math.Log10(dollars))))
	}
	text := strconv.FormatFloat(dollars, 'f', places, 64)
	for ; places > 2 && strings.HasSuffix(text, "0"); places-- {
		text = text[:len(text)-1]
	}
	return "$" + text
}
