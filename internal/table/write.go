package table

import (
	"archive/zip"
	"bufio"
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"io"
	"iter"
	"strings"
)

// Write writes rows, the header first, as xlsx when name ends in .xlsx, with tabs for .tsv, and otherwise as CSV. No
// text becomes a formula when a spreadsheet opens the file.
func Write(w io.Writer, name string, rows iter.Seq[[]string]) error {
	if isWorkbook(name) {
		return writeWorkbook(w, rows)
	}
	// Excel reads a file with no byte-order mark in the system's legacy encoding.
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return err
	}
	writer := csv.NewWriter(w)
	if extension(name) == ".tsv" {
		writer.Comma = '\t'
	}
	for row := range rows {
		guarded := make([]string, len(row))
		for i, cell := range row {
			guarded[i] = guard(cell)
		}
		if err := writer.Write(guarded); err != nil {
			return err
		}
	}
	writer.Flush()
	return writer.Error()
}

func guard(cell string) string {
	if startsFormula(strings.TrimLeft(cell, "'")) {
		return "'" + cell
	}
	return cell
}

func startsFormula(cell string) bool {
	cell = strings.TrimLeft(cell, " \t\r\n")
	return cell != "" && strings.IndexByte("=+-@", cell[0]) >= 0 && !isNumber(cell)
}

// Unguard removes the apostrophe that Write puts before text that would start a formula.
func Unguard(cell string) string {
	if strings.HasPrefix(cell, "'") && startsFormula(strings.TrimLeft(cell, "'")) {
		return cell[1:]
	}
	return cell
}

const (
	openXML    = "http://schemas.openxmlformats.org/"
	sheetXMLNS = ` xmlns="` + openXML + `spreadsheetml/2006/main"`
	linksStart = `<Relationships xmlns="` + openXML + `package/2006/relationships"><Relationship Id="r1" Type="` + openXML + `officeDocument/2006/relationships/`
	partType   = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

var workbookParts = [...][2]string{
	{"[Content_Types].xml", `<Types xmlns="` + openXML + `package/2006/content-types">` +
		`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + partType + `sheet.main+xml"/>` +
		`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + partType + `worksheet+xml"/></Types>`},
	{"_rels/.rels", linksStart + `officeDocument" Target="xl/workbook.xml"/></Relationships>`},
	{"xl/_rels/workbook.xml.rels", linksStart + `worksheet" Target="worksheets/sheet1.xml"/></Relationships>`},
	{"xl/workbook.xml", `<workbook` + sheetXMLNS + ` xmlns:r="` + openXML + `officeDocument/2006/relationships">` +
		`<sheets><sheet name="Sheet1" sheetId="1" r:id="r1"/></sheets></workbook>`},
}

func writeWorkbook(w io.Writer, rows iter.Seq[[]string]) error {
	archive := zip.NewWriter(w)
	for _, part := range workbookParts {
		file, err := archive.Create(part[0])
		if err != nil {
			return err
		}
		if _, err := io.WriteString(file, xml.Header+part[1]); err != nil {
			return err
		}
	}
	file, err := archive.Create("xl/worksheets/sheet1.xml")
	if err != nil {
		return err
	}
	if err := writeSheet(bufio.NewWriter(file), rows); err != nil {
		return err
	}
	return archive.Close()
}

// writeSheet writes every cell as text. The buffer keeps its first error for Flush to return.
func writeSheet(sheet *bufio.Writer, rows iter.Seq[[]string]) error {
	_, _ = fmt.Fprint(sheet, xml.Header, `<worksheet`, sheetXMLNS, `><sheetData>`)
	for row := range rows {
		_, _ = fmt.Fprint(sheet, "<row>")
		for _, cell := range row {
			_, _ = fmt.Fprint(sheet, `<c t="inlineStr"><is><t xml:space="preserve">`)
			if err := xml.EscapeText(sheet, []byte(escapedChar().ReplaceAllString(cell, "_x005F$0"))); err != nil {
				return err
			}
			_, _ = fmt.Fprint(sheet, "</t></is></c>")
		}
		_, _ = fmt.Fprint(sheet, "</row>")
	}
	_, _ = fmt.Fprint(sheet, "</sheetData></worksheet>")
	return sheet.Flush()
}
