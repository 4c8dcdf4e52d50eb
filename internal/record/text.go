package record

import (
	"fmt"
	"strings"
)

// Clip shortens text to one line of at most limit code points, for a message.
func Clip(text string, limit int) string {
	cut := len(text) > 8*limit
	if cut {
		text = strings.ToValidUTF8(text[:8*limit], "")
	}
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) <= limit && !cut {
		return string(line)
	}
	return string(line[:min(len(line), limit-1)]) + "…"
}

// Count writes a number with its noun: "1 case", "2 cases".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
