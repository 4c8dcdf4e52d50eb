package web

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
)

const (
	excerptBytes = 6000      // of one text among others
	laidOutBytes = 256 << 10 // a larger value is shown as it is stored
	maxSpots     = 2000
)

// spot is a range of bytes to be marked in a text.
type spot struct {
	start, end int
	Class      string
	Title      string
	ID         string
	Link       link
}

// piece is a run of text, marked or not.
type piece struct {
	Text string
	Spot *spot
}

// excerpt is as much of a text as a page shows.
type excerpt struct {
	Pieces []piece
	Size   int  // of the whole, in bytes, when some is left out
	More   link // to the rest
}

// locator turns offsets in code points into bytes. It is quickest when they come in order.
type locator struct {
	text         string
	point, bytes int
	searches     int
}

func (l *locator) offset(point int) int {
	for ; l.point > point && l.bytes > 0; l.point-- {
		_, size := utf8.DecodeLastRuneInString(l.text[:l.bytes])
		l.bytes -= size
	}
	for ; l.point < point && l.bytes < len(l.text); l.point++ {
		_, size := utf8.DecodeRuneInString(l.text[l.bytes:])
		l.bytes += size
	}
	return l.bytes
}

// find places a quotation. Its offsets may be of some part of the text, so they count only when the words there agree.
func (l *locator) find(quote string, start, end int) (at spot, found bool) {
	if quote = strings.TrimSuffix(quote, "…"); quote == "" {
		return at, false
	}
	if at.start, at.end = l.offset(start), l.offset(end); at.start < at.end && strings.HasPrefix(l.text[at.start:at.end], quote) {
		return at, true
	}
	const searchedBytes = 64 << 20
	if l.searches++; l.searches*len(l.text) > searchedBytes {
		return at, false
	}
	at.start = strings.Index(l.text, quote)
	at.end = at.start + len(quote)
	return at, at.start >= 0
}

// findingSpots places the findings of some verdicts in a text.
func findingSpots(text string, verdicts []record.Verdict) (spots []spot) {
	in := locator{text: text}
	for _, v := range verdicts {
		// A check on one part of the output finds no span, but its value can be pointed at when it is there only once.
		if actual := strings.Trim(v.Actual, `"…`); v.Status == record.Fail && len(v.Findings) == 0 && actual != "" && 2*len(actual) < len(text) && strings.Count(text, actual) == 1 {
			v.Findings = []record.Finding{{Message: cmp.Or(v.Reason, "expected "+v.Expected), Text: actual}}
		}
		for _, finding := range v.Findings[:min(len(v.Findings), maxSpots)] {
			if at, found := in.find(finding.Text, finding.Start, finding.End); found {
				at.Class, at.Title = "finding", record.Clip(v.Name+": "+finding.Message, 300)
				spots = append(spots, at)
			}
		}
	}
	return disjoint(spots)
}

// disjoint sorts spots, and trims each to what the earlier ones leave of it.
func disjoint(spots []spot) (kept []spot) {
	slices.SortStableFunc(spots, func(a, b spot) int { return cmp.Compare(a.start, b.start) })
	end := 0
	for _, s := range spots {
		if s.start = max(s.start, end); s.start < s.end {
			kept, end = append(kept, s), s.end
		}
	}
	return kept
}

// cut divides text[from:to] at some disjoint spots.
func cut(text string, from, to int, spots []spot) (pieces []piece) {
	first, _ := slices.BinarySearchFunc(spots, from, func(s spot, from int) int { return cmp.Compare(s.end, from+1) })
	for i := first; i < len(spots) && spots[i].start < to; i++ {
		start, end := max(from, spots[i].start), min(to, spots[i].end)
		if start > from {
			pieces = append(pieces, piece{Text: text[from:start]})
		}
		pieces, from = append(pieces, piece{text[start:end], &spots[i]}), end
	}
	if from < to {
		pieces = append(pieces, piece{Text: text[from:to]})
	}
	return pieces
}

// boundary moves an offset back to the start of a character.
func boundary(text string, offset int) int {
	for offset = min(max(offset, 0), len(text)); offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]); {
		offset--
	}
	return offset
}

func excerptOf(text string, spots []spot, more link) excerpt {
	return excerptWithin(excerptBytes, text, spots, more)
}

// excerptWithin shows the start of a text or, when its first spot is beyond that, the part around the spot.
func excerptWithin(limit int, text string, spots []spot, more link) excerpt {
	if len(text) <= limit {
		return excerpt{Pieces: cut(text, 0, len(text), spots)}
	}
	shown, from := excerpt{Size: len(text), More: more}, 0
	if len(spots) > 0 && spots[0].end > limit {
		shown.Pieces, from = []piece{{Text: "… "}}, boundary(text, spots[0].start-limit/20)
	}
	shown.Pieces = append(shown.Pieces, cut(text, from, boundary(text, from+limit), spots)...)
	return shown
}

// readable returns a value's text, with long JSON indented, and the findings of some verdicts placed in it.
func readable(value record.Value, verdicts []record.Verdict) (string, []spot) {
	const lineLength = 100
	text := value.Text()
	spots := findingSpots(text, verdicts)
	if len(text) <= lineLength || len(text) > laidOutBytes || text[0] != '{' && text[0] != '[' {
		return text, spots
	}
	indented, err := jsontext.AppendFormat(nil, []byte(text), jsontext.WithIndent("  "), jsontext.PreserveRawStrings(true))
	if err != nil {
		return text, spots
	}
	// Only white space differs, so a spot keeps its place among the other bytes.
	from, to := 0, 0
	move := func(offset int) int {
		for from < offset {
			switch {
			case to < len(indented) && text[from] == indented[to]:
				from, to = from+1, to+1
			case strings.IndexByte(" \t\r\n", text[from]) >= 0 || to == len(indented):
				from++
			default:
				to++
			}
		}
		return to
	}
	for i := range spots {
		spots[i].start = max(move(spots[i].start+1)-1, 0)
		spots[i].end = move(spots[i].end)
	}
	return string(indented), spots
}

func excerptOfValue(value record.Value, more link) excerpt {
	text, _ := readable(value, nil)
	return excerptOf(text, nil, more)
}
