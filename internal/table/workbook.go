package table

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"holdfast/internal/spec"
)

// maxPartBytes limits the parts of a workbook that are held in memory; sheets are streamed.
const maxPartBytes = 512 << 20

// workbook reads xlsx directly, because a cell's value and its date format are needed together, a row at a time.
type workbook struct {
	*source
	archive   *zip.ReadCloser
	sheets    []sheet
	strings   []string
	formats   []string // the number format of each style
	epoch1904 bool
}

type sheet struct{ name, part string }

func (s *source) readWorkbook(emit func(Row) bool) error {
	archive, err := zip.OpenReader(s.path)
	if errors.Is(err, zip.ErrFormat) {
		return s.fault(0, "this is not an xlsx workbook, or it has a password: save it again as .xlsx or .csv")
	} else if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()
	book := &workbook{source: s, archive: archive}
	if err := errors.Join(book.readSheetList(), book.readStyles(), book.readStrings()); err != nil {
		return book.damaged(err)
	}
	chosen, err := book.chooseSheet()
	if err != nil || chosen == nil {
		return err
	}
	merges, err := book.mergesOf(*chosen)
	if err != nil {
		return book.damaged(err)
	}
	return book.withSheet(*chosen, func(next func() (line, error)) error { return s.readGrid(unmerged(next, merges), 0, emit) })
}

func (b *workbook) mergesOf(s sheet) ([]merge, error) {
	part, err := b.archive.Open(s.part)
	if err != nil {
		return nil, err
	}
	defer func() { _ = part.Close() }()
	return readMerges(part)
}

func (b *workbook) damaged(err error) error {
	reason, _, _ := strings.Cut(err.Error(), "\n")
	return b.fault(0, "cannot read this workbook (%s): save it again as .xlsx or .csv", reason)
}

// withPart decodes a part that is held in memory. A missing part is empty.
func (b *workbook) withPart(name string, read func(*xml.Decoder) error) error {
	part, err := b.archive.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = part.Close() }()
	if info, err := part.Stat(); err == nil && info.Size() > maxPartBytes {
		return fmt.Errorf("%s is larger than %d MiB", name, maxPartBytes>>20)
	}
	return read(xml.NewDecoder(part))
}

func (b *workbook) decodePart(name string, target any) error {
	return b.withPart(name, func(decoder *xml.Decoder) error { return decoder.Decode(target) })
}

func (b *workbook) readSheetList() error {
	var book struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	var links struct {
		Items []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := errors.Join(b.decodePart("xl/workbook.xml", &book), b.decodePart("xl/_rels/workbook.xml.rels", &links)); err != nil {
		return err
	}
	parts := map[string]string{}
	for _, link := range links.Items {
		if parts[link.ID] = path.Join("xl", link.Target); path.IsAbs(link.Target) {
			parts[link.ID] = link.Target[1:]
		}
	}
	b.epoch1904 = book.Properties.Date1904
	for _, listed := range book.Sheets {
		if listed.State == "" || listed.State == "visible" || strings.EqualFold(listed.Name, b.options.Sheet) {
			b.sheets = append(b.sheets, sheet{listed.Name, parts[listed.ID]})
		}
	}
	if len(b.sheets) == 0 {
		return errors.New("it has no sheet")
	}
	return nil
}

func (b *workbook) readStyles() error {
	var styles struct {
		Formats []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			Format int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := b.decodePart("xl/styles.xml", &styles); err != nil {
		return err
	}
	codes := map[int]string{}
	for _, format := range styles.Formats {
		codes[format.ID] = format.Code
	}
	for _, style := range styles.Cells {
		b.formats = append(b.formats, simplifyFormat(style.Format, codes[style.Format]))
	}
	return nil
}

func (b *workbook) readStrings() error {
	return b.withPart("xl/sharedStrings.xml", func(decoder *xml.Decoder) error {
		for {
			token, err := decoder.RawToken()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if start, ok := token.(xml.StartElement); ok && start.Name.Local == "si" {
				content, err := readContent(decoder, "si")
				if err != nil {
					return err
				}
				b.strings = append(b.strings, content.text)
			}
		}
	})
}

// chooseSheet takes the named sheet, or else the one that has the most known columns. It is nil when all are empty.
func (b *workbook) chooseSheet() (*sheet, error) {
	if name := b.options.Sheet; name != "" {
		if i := slices.IndexFunc(b.sheets, func(s sheet) bool { return strings.EqualFold(s.name, name) }); i >= 0 {
			return &b.sheets[i], nil
		}
		return nil, b.fault(0, "there is no sheet %q: %s", name, spec.Suggest(name, sheetNames(b.sheets)))
	}
	if len(b.sheets) == 1 {
		return &b.sheets[0], nil
	}
	var best []sheet
	most := 0
	for _, candidate := range b.sheets {
		score, err := b.scoreSheet(candidate)
		if err != nil {
			return nil, err
		}
		if score > most {
			best, most = nil, score
		}
		if score == most && score > 0 {
			best = append(best, candidate)
		}
	}
	switch len(best) {
	case 0:
		return nil, nil
	case 1:
		return &best[0], nil
	}
	return nil, b.fault(0, "several sheets could hold the rows (%s): name one, as in %s#%s", strings.Join(sheetNames(best), ", "), path.Base(b.path), best[0].name)
}

// scoreSheet is 0 for an empty sheet, 1 for notes, 2 for a table, and 3 for a table with known columns.
func (b *workbook) scoreSheet(candidate sheet) (score int, err error) {
	err = b.withSheet(candidate, func(next func() (line, error)) error {
		// A fault further down is reported if this is the sheet that gets read.
		if lines, _ := readAhead(next, headerSearchRows); len(lines) > 0 {
			header := lines[b.findHeader(lines)]
			if score = min(header.filled(), 2); b.knownIn(header.cells) > 0 {
				score = 3
			}
		}
		return nil
	})
	return score, err
}

func sheetNames(sheets []sheet) []string {
	names := make([]string, len(sheets))
	for i, s := range sheets {
		names[i] = s.name
	}
	return names
}

func (b *workbook) withSheet(s sheet, read func(next func() (line, error)) error) error {
	part, err := b.archive.Open(s.part)
	if err != nil {
		return b.damaged(err)
	}
	defer func() { _ = part.Close() }()
	return read((&sheetReader{workbook: b, decoder: xml.NewDecoder(part)}).next)
}
