package document

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	xmlDeclaration = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	wordNamespace  = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
	linkTypes      = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
	wordTypes      = "application/vnd.openxmlformats-officedocument.wordprocessingml."
)

// ToWord writes what a document states as a plain docx file: headings, paragraphs and tables. The same document always
// gives the same parts.
func ToWord(doc *Document) ([]byte, error) {
	content, _, err := composeWord(doc)
	return content, err
}

// wordComposer writes a document's markup, and keeps where each passage went, by its start in the document's text.
type wordComposer struct {
	strings.Builder
	sources map[int]Span
}

func composeWord(doc *Document) (content []byte, sources map[int]Span, err error) {
	c := wordComposer{sources: map[int]Span{}}
	c.WriteString(xmlDeclaration + `<w:document xmlns:w="` + wordNamespace + `"><w:body>`)
	for i := range doc.Blocks {
		switch block := &doc.Blocks[i]; {
		case !block.Stated():
		case block.Kind == Grid:
			c.table(block.Table)
		case block.Kind == Heading:
			c.paragraph(block.Passage, block.Label, fmt.Sprintf("Heading%d", min(doc.Sections[block.Section].Level, headingStyles)))
		default:
			c.paragraph(block.Passage, block.Label, "Normal")
		}
	}
	c.WriteString(`<w:sectPr><w:pgSz w:w="11906" w:h="16838"/></w:sectPr></w:body></w:document>`)
	content, err = pack(nil, map[string]string{
		"[Content_Types].xml": xmlDeclaration + `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			contentType("word/document.xml", "document.main") + contentType("word/styles.xml", "styles") + `</Types>`,
		linksPart(""):                  linksXML(linkXML("rId1", "officeDocument", "word/document.xml")),
		linksPart("word/document.xml"): linksXML(linkXML("rId1", "styles", "styles.xml")),
		"word/document.xml":            c.String(),
		"word/styles.xml":              stylesXML(),
	})
	return content, c.sources, err
}

func (c *wordComposer) paragraph(passage Passage, label, style string) {
	start := c.Len()
	c.WriteString(`<w:p><w:pPr><w:pStyle w:val="` + style + `"/></w:pPr>` + runXML(tidy(labelled(label)+passage.Text)) + `</w:p>`)
	if passage.Text != "" {
		c.sources[passage.Start] = Span{start, c.Len()}
	}
}

// textWidth is that of an A4 page, in twentieths of a point.
const textWidth = 9026

func (c *wordComposer) table(table *Table) {
	columns := len(table.Rows[0])
	c.WriteString(`<w:tbl><w:tblPr><w:tblStyle w:val="TableGrid"/><w:tblW w:w="5000" w:type="pct"/></w:tblPr><w:tblGrid>`)
	c.WriteString(strings.Repeat(fmt.Sprintf(`<w:gridCol w:w="%d"/>`, textWidth/columns), columns) + `</w:tblGrid>`)
	for r, row := range table.Rows {
		c.WriteString(`<w:tr>`)
		if r < table.HeaderRows {
			c.WriteString(`<w:trPr><w:tblHeader/></w:trPr>`)
		}
		for _, cell := range row {
			if cell.Merged && r >= table.HeaderRows {
				cell.Text = ""
			}
			c.WriteString(`<w:tc>`)
			c.paragraph(cell.Passage, "", "Normal")
			c.WriteString(`</w:tc>`)
		}
		c.WriteString(`</w:tr>`)
	}
	c.WriteString(`</w:tbl><w:p/>`)
}

const headingStyles = 6

func stylesXML() string {
	styles := xmlDeclaration + `<w:styles xmlns:w="` + wordNamespace + `">` +
		`<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/>` +
		`<w:pPr><w:spacing w:before="60" w:after="100"/></w:pPr><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri"/><w:sz w:val="22"/></w:rPr></w:style>`
	for level := 1; level <= headingStyles; level++ {
		styles += fmt.Sprintf(`<w:style w:type="paragraph" w:styleId="Heading%d"><w:name w:val="heading %[1]d"/><w:basedOn w:val="Normal"/>`+
			`<w:pPr><w:keepNext/><w:spacing w:before="280"/><w:outlineLvl w:val="%d"/></w:pPr><w:rPr><w:b/><w:sz w:val="%d"/></w:rPr></w:style>`,
			level, level-1, max(22, 42-6*level))
	}
	styles += `<w:style w:type="table" w:styleId="TableGrid"><w:name w:val="Table Grid"/><w:tblPr><w:tblBorders>`
	for _, side := range []string{"top", "left", "bottom", "right", "insideH", "insideV"} {
		styles += `<w:` + side + ` w:val="single" w:sz="4" w:color="999999"/>`
	}
	return styles + `</w:tblBorders></w:tblPr></w:style></w:styles>`
}

func runXML(text string) string {
	return `<w:r><w:t xml:space="preserve">` + escapeXML(text) + `</w:t></w:r>`
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder never fails
	return escaped.String()
}

func contentType(part, kind string) string {
	return `<Override PartName="/` + escapeXML(part) + `" ContentType="` + wordTypes + kind + `+xml"/>`
}

func linkXML(id, kind, target string) string {
	return `<Relationship Id="` + id + `" Type="` + linkTypes + kind + `" Target="` + target + `"/>`
}

func linksXML(links string) string {
	return xmlDeclaration + `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` + links + `</Relationships>`
}

// zipEpoch is 1 January 1980 as a zip archive writes dates.
const zipEpoch = 1<<5 | 1

// pack writes an archive of some parts, and of those kept parts that they do not replace.
func pack(kept []*zip.File, parts map[string]string) ([]byte, error) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	names := slices.Sorted(maps.Keys(parts))
	for _, name := range names {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, ModifiedDate: zipEpoch}) //nolint:staticcheck // Modified adds a field that depends on the time zone
		if err != nil {
			return nil, err
		}
		if _, err := part.Write([]byte(parts[name])); err != nil {
			return nil, err
		}
	}
	for _, part := range kept {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, part.Name) }) {
			continue
		}
		if err := archive.Copy(part); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return content.Bytes(), err
}
