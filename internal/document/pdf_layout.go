package document

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// pdfLayout finds the headings, paragraphs and tables that a PDF only draws.
type pdfLayout struct {
	*writer
	bodyHeight float64 // of the capitals of most text
}

var pageNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i)(?:page )?\d{1,3}(?: ?(?:of|/) ?\d{1,4})?$`) })

// fieldLabel opens a line of a form, such as "Report date: 15 November".
var fieldLabel = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\p{Lu}\pL+(?: \pL+){0,2}: `) })

func layOutPDF(pages []pdfPage) *Document {
	l := pdfLayout{newWriter(PDF), bodyHeight(pages)}
	var footers []Block
	running := runningLines(pages)
	for i, page := range pages {
		l.page, l.paragraphs = i+1, 0
		lines := page.Lines
		if at := pageNumberLine(lines); at >= 0 {
			footers = append(footers, Block{Kind: Footer, Page: l.page, Passage: Passage{Text: lines[at].text()}})
			lines = slices.Delete(slices.Clone(lines), at, at+1)
		}
		lines = slices.DeleteFunc(slices.Clone(lines), func(line pdfLine) bool {
			first, repeats := running[placedLine{line.text(), math.Round(line.Base)}]
			return repeats && i > first
		})
		for len(lines) > 0 {
			lines = lines[l.block(lines):]
		}
		if page.Lost != "" {
			l.unread(page.Lost)
		}
		for range page.Pictures {
			l.unread("picture")
		}
	}
	for _, footer := range footers {
		l.note(footer)
	}
	l.doc.Pages = len(pages)
	return l.done()
}

type placedLine struct {
	text string
	base float64
}

// runningLines finds the words that stand at the very top or foot of most pages, with the first page that has each. They
// would break up the paragraphs and sections that run over a page.
func runningLines(pages []pdfPage) map[placedLine]int {
	const leastPages = 3
	first, count := map[placedLine]int{}, map[placedLine]int{}
	byBase := func(a, b pdfLine) int { return cmp.Compare(a.Base, b.Base) }
	for i, page := range pages {
		if len(page.Lines) < 2 {
			continue
		}
		for _, line := range []pdfLine{slices.MaxFunc(page.Lines, byBase), slices.MinFunc(page.Lines, byBase)} {
			if at := (placedLine{line.text(), math.Round(line.Base)}); len(line.Pieces) == 1 {
				if count[at]++; count[at] == 1 {
					first[at] = i
				}
			}
		}
	}
	maps.DeleteFunc(first, func(at placedLine, _ int) bool { return count[at] < max(leastPages, len(pages)/2) })
	return first
}

// pageNumberLine finds a number that stands alone at the foot of a page, or returns -1.
func pageNumberLine(lines []pdfLine) int {
	if len(lines) < 2 {
		return -1
	}
	lowest := 0
	for i := range lines {
		if lines[i].Base < lines[lowest].Base {
			lowest = i
		}
	}
	if !pageNumber().MatchString(lines[lowest].text()) {
		return -1
	}
	return lowest
}

func bodyHeight(pages []pdfPage) float64 {
	var heights []float64
	for _, page := range pages {
		for _, line := range page.Lines {
			for range len(line.text())/20 + 1 {
				heights = append(heights, line.Height)
			}
		}
	}
	if len(heights) == 0 {
		return 0
	}
	return median(heights)
}

func (l *pdfLine) text() string {
	texts := make([]string, len(l.Pieces))
	for i, piece := range l.Pieces {
		texts[i] = piece.Text
	}
	return strings.Join(texts, " ")
}

func (l *pdfLine) right() float64 { return l.Pieces[len(l.Pieces)-1].Right }

// isRow reports whether a line is cells, and not a bullet or a number before a line of prose.
func (l *pdfLine) isRow() bool {
	if len(l.Pieces) != 2 {
		return len(l.Pieces) > 2
	}
	number, _ := SplitNumber(l.text())
	marked := number != "" || utf8.RuneCountInString(l.Pieces[0].Text) == 1 || listMarker(l.text()) != ""
	return !marked || isAmount(l.Pieces[1].Text)
}

// block writes the block that some lines begin with, and returns how many it took.
func (l *pdfLayout) block(lines []pdfLine) int {
	if rows := tableLength(lines); rows > 1 {
		l.table(pdfTable(lines[:rows]))
		return rows
	}
	length := 1
	for length < len(lines) && continues(lines[:length+1]) && tableLength(lines[length:]) < 2 {
		length++
	}
	block := Block{Passage: Passage{Text: joinLines(lines[:length])}}
	if level := l.headingLevel(lines[:length], block.Text); level > 0 {
		block.Title = lines[0].Height > 2*l.bodyHeight
		l.heading(block, level)
		return length
	}
	if marker := listMarker(block.Text); marker != "" {
		block.Kind, block.Label, block.Text = ListItem, marker, block.Text[len(marker)+1:]
	}
	l.paragraph(block)
	return length
}

// continues reports whether the last line carries on the paragraph of those before it.
func continues(lines []pdfLine) bool {
	above, line := &lines[len(lines)-2], &lines[len(lines)-1]
	text, drop, height := above.text(), above.Base-line.Base, max(above.Height, line.Height)
	first, _ := utf8.DecodeRuneInString(line.text())
	ended := strings.ContainsAny(text[len(text)-1:], ".:?!")
	switch {
	case listMarker(line.text()) != "" && (ended || !unicode.IsDigit(first)):
		return false
	case !ended && unicode.IsLower(first):
		return true // across columns too
	case drop <= 0 || drop > 2.6*height || height > 1.25*min(above.Height, line.Height) || fieldLabel().MatchString(line.text()):
		return false
	}
	// A line that left room for the next word was the end of its paragraph.
	word, _, _ := strings.Cut(line.text(), " ")
	return above.right()+float64(len(word)+2)*height > max(line.right(), lines[0].right())
}

func joinLines(lines []pdfLine) string {
	var text strings.Builder
	for i := range lines {
		line, broken := strings.CutSuffix(lines[i].text(), string(lineEndHyphen))
		text.WriteString(line)
		switch {
		case broken && i+1 < len(lines) && unicode.IsLower(rune(lines[i+1].Pieces[0].Text[0])) && !isDigits(line[max(0, len(line)-1):]):
		case broken:
			text.WriteByte('-')
		case !strings.HasSuffix(line, "–") || strings.HasSuffix(line, " –"):
			text.WriteByte(' ')
		}
	}
	return tidy(text.String())
}

const headingWords = 14

// headingLevel takes a short line for a heading when it is set larger than the body, or numbered like one.
func (l *pdfLayout) headingLevel(lines []pdfLine, text string) int {
	number, title := SplitNumber(text)
	first, _ := utf8.DecodeRuneInString(title)
	if len(lines) > 2 || CountWords(text) > headingWords || !unicode.IsUpper(first) || strings.ContainsAny(text[len(text)-1:], ".,;") {
		return 0
	}
	switch size := lines[0].Height / l.bodyHeight; {
	case number != "" && len(lines) == 1 && (size > 1.08 || strings.Contains(number, ".")):
		return strings.Count(number, ".") + 1
	case size > 1.3:
		return 1
	case size > 1.12:
		return 2
	}
	return 0
}

// tableLength counts the rows that some lines begin with. A short line between two rows heads a group of them.
func tableLength(lines []pdfLine) int {
	length := 0
	for i := range lines {
		line := &lines[i]
		if i > 0 && (lines[i-1].Base-line.Base > 6*line.Height || lines[i-1].Base < line.Base-3*line.Height) {
			break
		}
		if line.isRow() || length == i && i > 0 && line.wrapsACellOf(lines[:i]) {
			length = i + 1
		} else if i == 0 || i > length || line.Pieces[0].isProse() && line.right() > lastRow(lines[:i]).Pieces[1].Left {
			break
		}
	}
	return length
}

// maxWrapped is how many further lines a cell is followed over.
const maxWrapped = 4

func lastRow(lines []pdfLine) *pdfLine {
	at := len(lines) - 1
	for !lines[at].isRow() {
		at--
	}
	return &lines[at]
}

// wrapsACellOf reports whether a line carries on the first cell of the last row above it.
func (l *pdfLine) wrapsACellOf(above []pdfLine) bool {
	first, _ := utf8.DecodeRuneInString(l.text())
	if l.isRow() || !unicode.IsLower(first) || !slices.ContainsFunc(above[max(0, len(above)-maxWrapped):], func(line pdfLine) bool { return line.isRow() }) {
		return false
	}
	row := lastRow(above)
	return l.right() < row.Pieces[1].Left && math.Abs(l.Pieces[0].Left-row.Pieces[0].Left) < 2*l.Height && isAmount(row.Pieces[len(row.Pieces)-1].Text)
}

// pdfTable puts each piece in the column that it stands under.
func pdfTable(lines []pdfLine) *Table {
	columns := pdfColumns(lines)
	table := &Table{}
	for r, line := range lines {
		if !line.wrapsACellOf(lines[:r]) {
			table.Rows = append(table.Rows, make([]Cell, len(columns)))
		}
		row := table.Rows[len(table.Rows)-1]
		for _, piece := range line.Pieces {
			best := 0
			for c, column := range columns {
				if overlap(piece, column) > overlap(piece, columns[best]) {
					best = c
				}
			}
			row[best].Text = tidy(row[best].Text + " " + piece.Text)
		}
	}
	alignHeader(table.Rows)
	table.Rows = withoutEmptyColumns(table.Rows)
	return table
}

// alignHeader moves a centred heading over its numbers, which are set to the right and may not reach under it.
func alignHeader(rows [][]Cell) {
	header := rows[0]
	for c := len(header) - 2; c >= 0; c-- {
		if header[c+1].Text == "" && !slices.ContainsFunc(rows[1:], func(row []Cell) bool { return row[c].Text != "" }) {
			header[c], header[c+1] = header[c+1], header[c]
		}
	}
}

// pdfColumns takes the columns from the fullest rows first, and adds one wherever a piece has none to itself.
func pdfColumns(lines []pdfLine) []pdfPiece {
	fullest := slices.Clone(lines)
	slices.SortStableFunc(fullest, func(a, b pdfLine) int { return cmp.Compare(len(b.Pieces), len(a.Pieces)) })
	var columns []pdfPiece
	for _, line := range fullest {
		for _, piece := range line.Pieces {
			under := func(column pdfPiece) bool { return overlap(piece, column) > 0 }
			switch first := slices.IndexFunc(columns, under); {
			case first < 0:
				columns = append(columns, piece)
			case !slices.ContainsFunc(columns[first+1:], under) && len(line.Pieces) == len(fullest[0].Pieces):
				columns[first].Left, columns[first].Right = min(columns[first].Left, piece.Left), max(columns[first].Right, piece.Right)
			}
		}
	}
	slices.SortFunc(columns, func(a, b pdfPiece) int { return cmp.Compare(a.Left, b.Left) })
	return columns
}
