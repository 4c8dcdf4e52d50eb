package document

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/xuri/excelize/v2"
)

// maxCells bounds a workbook, counting the empty cells to the left of filled ones.
const maxCells = 2_000_000

var errTooManyCells = fmt.Errorf("it has more than the limit of %d cells: keep only the sheets that are evidence", maxCells)

// workbookReader takes what each cell shows from excelize. What excelize gives only by loading a sheet whole (stored
// numbers, merges and formulas never calculated) it takes from the sheet's XML.
type workbookReader struct {
	firstUncalculated string // of this sheet
	*writer
	file  *archive
	book  *excelize.File
	cells int
	dates map[int]bool // by style
}

func readWorkbook(content []byte) (*Document, error) {
	file, err := openArchive(content, Workbook)
	if err != nil {
		return nil, err
	}
	name, links, err := file.main()
	if err != nil {
		return nil, err
	}
	// The short date depends on the reader's locale, so it is written in the one order that is never misread.
	options := excelize.Options{ShortDatePattern: "yyyy-mm-dd", UnzipSizeLimit: maxUnpackedBytes, UnzipXMLSizeLimit: maxUnpackedBytes}
	book, err := excelize.OpenReader(bytes.NewReader(content), options)
	if err != nil {
		return nil, damaged(name, err)
	}
	defer func() { _ = book.Close() }()
	parts := map[string]string{}
	for _, link := range links {
		if link.kind == "worksheet" {
			parts[link.id] = link.target
		}
	}
	if len(parts) == 0 {
		return nil, errors.New("it is an Office file, but has no sheet: give it its own ending, such as .docx")
	}
	r := workbookReader{writer: newWriter(Workbook), file: file, book: book, dates: map[int]bool{}}
	var sheetErr error
	err = file.scan(name, func(s *scanner) {
		if part := parts[s.attribute("id")]; s.name == "sheet" && part != "" && sheetErr == nil {
			delete(parts, s.attribute("id"))
			sheetErr = r.readSheet(s.attribute("name"), part)
		}
	})
	if err = errors.Join(err, sheetErr); err != nil {
		return nil, err
	}
	return r.done(), nil
}

func (r *workbookReader) readSheet(name, part string) error {
	r.heading(Block{Passage: Passage{Text: tidy(name)}}, 1)
	r.firstUncalculated = ""
	rows, err := r.shownCells(name)
	if err != nil {
		return err
	}
	err = r.file.scan(part, func(s *scanner) {
		switch s.name {
		case "c":
			r.readStored(s, rows)
		case "mergeCell":
			r.merge(rows, s.attribute("ref"))
		case "drawing":
			r.unread("picture or chart")
		}
	})
	if r.cells > maxCells {
		return errTooManyCells
	}
	r.sheet(rows)
	return err
}

func (r *workbookReader) shownCells(sheet string) ([][]Cell, error) {
	lines, err := r.book.Rows(sheet)
	if err != nil {
		return nil, damaged(sheet, err)
	}
	defer func() { _ = lines.Close() }()
	var rows [][]Cell
	for lines.Next() {
		texts, err := lines.Columns()
		if err != nil {
			return nil, damaged(sheet, err)
		}
		if r.cells += max(len(texts), 1); r.cells > maxCells {
			return nil, errTooManyCells
		}
		row := make([]Cell, len(texts))
		for c, text := range texts {
			if row[c].Text = tidy(text); text != "" {
				row[c].Ref, _ = excelize.CoordinatesToCellName(c+1, len(rows)+1)
			}
		}
		rows = append(rows, row)
	}
	return rows, lines.Error()
}

// readStored keeps the number or the date behind a cell that shows it rounded or formatted.
func (r *workbookReader) readStored(s *scanner, rows [][]Cell) {
	ref, style, kind := s.attribute("r"), s.number("s"), s.attribute("t")
	formula, stored := false, ""
	for depth := s.depth; s.within(depth); {
		if formula = formula || s.name == "f"; s.name == "v" {
			stored = s.text()
		}
	}
	if formula && stored == "" && kind != "str" && kind != "inlineStr" {
		// All in a sheet share one place, so that they are reported on one line.
		if r.unread(UncalculatedCell); r.firstUncalculated == "" {
			r.firstUncalculated = ref
		}
		r.doc.Unread[len(r.doc.Unread)-1].Place += ", from cell " + r.firstUncalculated
	}
	column, row, err := excelize.CellNameToCoordinates(ref)
	if err != nil || (kind != "" && kind != "n") || row > len(rows) || column > len(rows[row-1]) {
		return
	}
	cell := &rows[row-1][column-1]
	switch number, err := strconv.ParseFloat(stored, 64); {
	case err != nil || stored == cell.Text:
	case r.isDate(style):
		if day, err := excelize.ExcelDateToTime(number, false); err == nil {
			cell.Exact = day.Format(time.DateOnly)
		}
	default:
		// Excel keeps 15 digits; the rest of what it stores is binary noise.
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64)
		cell.Exact = strconv.FormatFloat(number, 'f', -1, 64)
	}
}

var formatLiterals = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`) })

func (r *workbookReader) isDate(styleID int) bool {
	date, known := r.dates[styleID]
	if known {
		return date
	}
	if style, err := r.book.GetStyle(styleID); err == nil && style.CustomNumFmt != nil {
		date = strings.ContainsAny(formatLiterals().ReplaceAllString(*style.CustomNumFmt, ""), "ymdhsYMDHS")
	} else if err == nil {
		date = style.NumFmt >= 14 && style.NumFmt <= 22 || style.NumFmt >= 45 && style.NumFmt <= 47
	}
	r.dates[styleID] = date
	return date
}

// merge marks the cells that a range such as C3:M3 covers.
func (r *workbookReader) merge(rows [][]Cell, cells string) {
	first, last, _ := strings.Cut(cells, ":")
	left, top, firstErr := excelize.CellNameToCoordinates(first)
	right, bottom, lastErr := excelize.CellNameToCoordinates(last)
	if firstErr != nil || lastErr != nil {
		return
	}
	right = min(right, left+maxSpan)
	for y := top; y <= min(bottom, len(rows)) && r.cells <= maxCells; y++ {
		missing := max(0, right-len(rows[y-1]))
		r.cells += missing + 1
		rows[y-1] = append(rows[y-1], make([]Cell, missing)...)
		for x := left; x <= right; x++ {
			if x > left || y > top {
				rows[y-1][x-1] = Cell{Merged: true, continuesAbove: x == left}
			}
		}
	}
}
