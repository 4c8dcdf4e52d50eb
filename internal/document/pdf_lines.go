package document

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/responses"
)

// pdfLine is the text on one baseline, in points, turned so that it reads from left to right.
type pdfLine struct {
	Base   float64    `json:"base"`
	Height float64    `json:"height"` // of its capitals
	Pieces []pdfPiece `json:"pieces"` // parted by gaps wider than a space
}

type pdfPiece struct {
	Text  string  `json:"text"`
	Left  float64 `json:"left"`
	Right float64 `json:"right"`
}

// glyph is a character that shows, with its box.
type glyph struct {
	char                     rune
	left, right, bottom, top float64
	spaced                   bool // a space stands before it
}

// lineEndHyphen is what PDFium puts for a hyphen that breaks a word over two lines.
const lineEndHyphen = '\x02'

// pdfLines groups a page's characters into lines, in the order drawn, which keeps columns of prose apart.
func pdfLines(chars []*responses.GetPageTextStructuredChar) []pdfLine {
	var lines []pdfLine
	var open []glyph
	endLine := func() {
		if len(open) > 0 {
			lines, open = append(lines, newPDFLine(open)), open[:0]
		}
	}
	spaced, tallest := false, glyph{}
	for _, char := range chars {
		g := upright(char)
		if g.char == utf8.RuneError || unicode.IsSpace(g.char) {
			spaced = true
			continue
		}
		if len(open) > 0 && startsLine(g, open[len(open)-1], tallest) {
			endLine()
		}
		if len(open) == 0 || g.height() > tallest.height() {
			tallest = g
		}
		g.spaced, spaced = spaced, false
		open = append(open, g)
	}
	endLine()
	return joinRows(lines)
}

func (g glyph) height() float64 { return g.top - g.bottom }

// startsLine reports whether a glyph stands clear of the line so far: above it, below it, or back to the left.
func startsLine(g, last, tallest glyph) bool {
	height := max(tallest.height(), g.height(), smallestCapital)
	return g.top < tallest.bottom-height/3 || g.bottom > tallest.top+height*2/3 || g.right < last.left-height
}

// smallestCapital, in points, stands in for the height of a line that so far has only marks such as dots and dashes.
const smallestCapital = 4

// upright turns a character's box by the quarter turns of its text.
func upright(char *responses.GetPageTextStructuredChar) glyph {
	box := char.PointPosition
	g := glyph{left: box.Left, right: box.Right, bottom: box.Bottom, top: box.Top}
	g.char, _ = utf8.DecodeRuneInString(char.Text)
	for range int(math.Round(char.Angle/(math.Pi/2))) & 3 {
		g.left, g.right, g.bottom, g.top = -g.top, -g.bottom, g.left, g.right
	}
	return g
}

// columnGap is the least gap between two cells, in heights of a capital. A space is about a half.
const columnGap = 1.3

func newPDFLine(glyphs []glyph) pdfLine {
	var bases, heights []float64
	for _, g := range glyphs {
		if unicode.IsDigit(g.char) || unicode.IsUpper(g.char) || strings.ContainsRune("bdhkl", g.char) {
			bases, heights = append(bases, g.bottom), append(heights, g.height())
		}
	}
	if len(bases) == 0 {
		bases, heights = []float64{glyphs[0].bottom}, []float64{max(1.4*glyphs[0].height(), smallestCapital)}
	}
	line := pdfLine{Base: hundredths(median(bases)), Height: hundredths(median(heights))}
	var text strings.Builder
	first := 0
	for i, g := range glyphs {
		if g.spaced && i > first {
			text.WriteByte(' ')
		}
		if g.bottom > line.Base+line.Height/3 && g.height() < 0.85*line.Height {
			text.WriteString(raised(string(g.char)))
		} else {
			text.WriteRune(g.char)
		}
		if i+1 == len(glyphs) || max(glyphs[i+1].left-g.right, g.left-glyphs[i+1].right) > columnGap*line.Height {
			line.Pieces = append(line.Pieces, pdfPiece{text.String(), hundredths(glyphs[first].left), hundredths(g.right)})
			first = i + 1
			text.Reset()
		}
	}
	return line
}

func hundredths(points float64) float64 { return math.Round(points*100) / 100 }

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// proseWords is how many words make a piece a line of prose, and not a cell.
const proseWords = 5

func (p pdfPiece) isProse() bool { return strings.Count(p.Text, " ") >= proseWords-1 }

// joinRows brings together the cells of a row that were drawn at different times, as when a table is drawn by column.
func joinRows(lines []pdfLine) []pdfLine {
	var joined []pdfLine
	rows := map[int]int{} // by baseline in whole points: the last line there
	for _, line := range lines {
		base := int(math.Round(line.Base))
		if at, found := rows[base]; found && line.fitsBeside(&joined[at]) {
			row := &joined[at]
			row.Pieces = append(row.Pieces, line.Pieces...)
			slices.SortFunc(row.Pieces, func(a, b pdfPiece) int { return cmp.Compare(a.Left, b.Left) })
			continue
		}
		rows[base-1], rows[base], rows[base+1] = len(joined), len(joined), len(joined)
		joined = append(joined, line)
	}
	return joined
}

func (l *pdfLine) fitsBeside(row *pdfLine) bool {
	for _, piece := range l.Pieces {
		if !isAmount(piece.Text) && len(l.Pieces) == 1 && (len(row.Pieces) == 1 && !isAmount(row.Pieces[0].Text) || piece.isProse()) {
			return false
		}
		if len(row.Pieces) > maxSpan || slices.ContainsFunc(row.Pieces, func(other pdfPiece) bool { return overlap(piece, other) > 0 }) {
			return false
		}
	}
	// The last word of a paragraph may be a number that merely stands level with another column's prose.
	return len(row.Pieces) > 1 || len(l.Pieces) > 1 || !row.Pieces[0].isProse()
}

func overlap(a, b pdfPiece) float64 { return min(a.Right, b.Right) - max(a.Left, b.Left) }

// isGarbled reports whether a page's font gives no real characters for what it draws.
func isGarbled(chars []*responses.GetPageTextStructuredChar) bool {
	lost := 0
	for _, char := range chars {
		if r, _ := utf8.DecodeRuneInString(char.Text); r == utf8.RuneError || unicode.Is(unicode.Co, r) || unicode.IsControl(r) && !unicode.IsSpace(r) {
			lost++
		}
	}
	return lost > len(chars)/4
}
