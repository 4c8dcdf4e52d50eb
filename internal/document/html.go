package document

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// htmlReader gathers the paragraphs and tables under one node.
type htmlReader struct {
	content []element
	open    element // the paragraph being read
	text    strings.Builder
}

func readHTML(text string) (*Document, error) {
	root, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	out := newFlow(HTML)
	out.elements(htmlContent(root))
	return out.done(), nil
}

func htmlContent(node *html.Node) []element {
	var r htmlReader
	r.children(node)
	r.endParagraph()
	return r.content
}

func (r *htmlReader) children(node *html.Node) {
	for child := range node.ChildNodes() {
		if child.Type == html.TextNode {
			r.text.WriteString(child.Data)
		} else if child.Type == html.ElementNode && !isHidden(child) {
			r.element(child)
		}
	}
}

func (r *htmlReader) element(node *html.Node) {
	switch name := node.Data; name {
	case "head", "script", "style", "template", "noscript":
	case "br":
		r.text.WriteByte(' ')
	case "img", "svg", "canvas":
		r.open.unread = append(r.open.unread, "picture")
	case "iframe", "object", "embed":
		r.open.unread = append(r.open.unread, "embedded object")
	case "sup":
		r.text.WriteString(raised(flatten(htmlContent(node), true)))
	case "table":
		r.endParagraph()
		r.table(node)
	case "h1", "h2", "h3", "h4", "h5", "h6":
		r.block(node, element{level: int(name[1] - '0')})
	case "li":
		r.block(node, element{Block: Block{Kind: ListItem, Label: "-"}})
	case "pre":
		r.block(node, element{Block: Block{Kind: Code}})
	case "p", "div", "section", "article", "main", "aside", "header", "footer", "nav", "blockquote", "ul", "ol", "dl", "dt", "dd",
		"figure", "figcaption", "details", "summary", "address", "form", "hr", "center":
		if strings.TrimSpace(r.text.String()) != "" {
			r.endParagraph()
		}
		r.children(node)
		r.endParagraph()
	default:
		r.children(node)
	}
}

func (r *htmlReader) block(node *html.Node, open element) {
	r.endParagraph()
	r.open = open
	r.children(node)
	r.endParagraph()
}

func (r *htmlReader) endParagraph() {
	if r.open.Text = tidy(r.text.String()); r.open.Text != "" || r.open.unread != nil {
		r.content = append(r.content, r.open)
	}
	r.open = element{}
	r.text.Reset()
}

func (r *htmlReader) table(node *html.Node) {
	var table element
	covered := map[int]int{} // by column: for how many more rows a cell above covers it
	for part := range node.ChildNodes() {
		if part.Data == "caption" {
			r.block(part, element{})
			continue
		}
		for row := range part.ChildNodes() {
			if row.Data != "tr" || isHidden(row) {
				continue
			}
			if table.rows = append(table.rows, htmlRow(row, covered)); part.Data == "thead" {
				table.headers++
			}
		}
	}
	r.content = append(r.content, table)
}

func htmlRow(node *html.Node, covered map[int]int) []box {
	var row []box
	fillCovered := func() {
		for covered[len(row)] > 0 {
			covered[len(row)]--
			row = append(row, box{merged: true, continuesAbove: true})
		}
	}
	for cell := range node.ChildNodes() {
		if cell.Type != html.ElementNode {
			continue
		}
		fillCovered()
		columns, _ := strconv.Atoi(htmlAttribute(cell, "colspan"))
		rows, _ := strconv.Atoi(htmlAttribute(cell, "rowspan"))
		first := len(row)
		row = appendBox(row, box{content: htmlContent(cell)}, columns)
		for column := first; column < len(row); column++ {
			covered[column] = rows - 1
		}
	}
	fillCovered()
	return row
}

func htmlAttribute(node *html.Node, name string) string {
	for _, attribute := range node.Attr {
		if attribute.Key == name {
			return attribute.Val
		}
	}
	return ""
}

func isHidden(node *html.Node) bool {
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool {
		return a.Key == "hidden" || a.Key == "style" && strings.Contains(strings.ReplaceAll(a.Val, " ", ""), "display:none")
	})
}
