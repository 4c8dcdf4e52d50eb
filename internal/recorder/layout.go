package recorder

import (
	"strings"

	"holdfast/internal/record"
)

// Layout writes a request as a person reads it, and as the gate's diffs show it.
func Layout(request record.Value) string {
	var text strings.Builder
	for _, l := range valueLines("", "", "", request) {
		text.WriteString(l.text + "\n")
	}
	return text.String()
}
