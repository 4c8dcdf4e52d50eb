package document

import (
	"strings"
)

// line is one line of a text, without the white space around it.
type line = Passage

// markdownReader reads Markdown and plain text a line at a time, so that every span points into the source. It is
// more lenient than CommonMark, because models and text extractors write tables with no separator row.
type markdownReader struct {
	*outline
	text  string
	lines []line
}

func readMarkdown(text string) *Document {
	r := markdownReader{outline: newOutline(Markdown), text: text, lines: splitLines(text)}
	for at := 0; at < len(r.lines); {
		at = r.readBlock(at)
	}
	return r.finish(text, len(text))
}

func splitLines(text string) []line {
	lines := make([]line, 0, strings.Count(text, "\n")+1)
	for start := 0; start < len(text); {
		length := strings.IndexAny(text[start:], "\n\r")
		if length < 0 {
			length = len(text) - start
		}
		lines = append(lines, trimmed(text, start, start+length))
		start += length + 1
		if strings.HasPrefix(text[start-1:], "\r\n") {
			start++
		}
	}
	return lines
}

// trimmed is text[start:end] without the white space around it.
func trimmed(text string, start, end int) Passage {
	rest := strings.TrimLeft(text[start:end], " \t\r\n\u00a0\ufeff")
	start = end - len(rest)
	rest = strings.TrimRight(rest, " \t\r\n\u00a0")
	return Passage{rest, Span{start, start + len(rest)}}
}

// readBlock reads the block that starts at a line, and returns the line after it.
func (r *markdownReader) readBlock(at int) int {
	first := r.lines[at]
	if first.Text == "" || isRule(first.Text) {
		return at + 1
	}
	if isFence(first.Text) {
		return r.readFenced(at)
	}
	if strings.HasPrefix(first.Text, "<!--") {
		if end := r.readComment(at); end > at {
			return end
		}
	}
	if level := headingLevel(first.Text); level > 0 {
		end := first.End
		if open := strings.TrimRight(first.Text, "#"); strings.HasSuffix(open, " ") {
			end = first.Start + len(open)
		}
		r.addHeading(Block{Passage: trimmed(r.text, first.Start+level, end)}, level)
		return at + 1
	}
	if separator := r.tableAt(at); separator != 0 {
		return r.readTable(at, separator)
	}
	if level := r.underlined(at); level > 0 {
		r.addHeading(Block{Passage: first}, level)
		return at + 2
	}
	return r.readParagraph(at)
}

func (r *markdownReader) readParagraph(at int) int {
	first := r.lines[at]
	block, skip := Block{}, 0
	if marker := listMarker(first.Text); marker != "" {
		block, skip = Block{Kind: ListItem, Label: marker}, len(marker)
	} else if mark := footnoteMark(first.Text); mark != "" {
		block, skip = Block{Kind: Footnote, Label: mark}, len(mark)+len("[^]:")
	} else if strings.HasPrefix(first.Text, "> ") {
		skip = len("> ")
	}
	end := at + 1
	for end < len(r.lines) && !r.startsBlock(end) {
		end++
	}
	block.Passage = trimmed(r.text, first.Start+skip, r.lines[end-1].End)
	for range strings.Count(block.Text, "![") {
		r.unread("picture")
	}
	r.add(block)
	return end
}

func (r *markdownReader) startsBlock(at int) bool {
	text := r.lines[at].Text
	return text == "" || isRule(text) || isFence(text) || headingLevel(text) > 0 || listMarker(text) != "" ||
		footnoteMark(text) != "" || strings.HasPrefix(text, "<!--") || r.tableAt(at) != 0
}

// readFenced reads a fenced block. A fence that holds prose or a table, as models write them, is only a wrapper.
func (r *markdownReader) readFenced(at int) int {
	fence := r.lines[at].Text[:3]
	end := at + 1
	for end < len(r.lines) && !strings.HasPrefix(r.lines[end].Text, fence) {
		end++
	}
	switch language := strings.Trim(r.lines[at].Text, "`~ "); {
	case language == "markdown" || language == "md" || language == "csv":
		inner := markdownReader{r.outline, r.text, r.lines[at+1 : end]}
		for next := 0; next < len(inner.lines); {
			next = inner.readBlock(next)
		}
	case end > at+1:
		r.add(Block{Kind: Code, Passage: trimmed(r.text, r.lines[at+1].Start, r.lines[end-1].End)})
	}
	return end + 1
}

const maxCommentLines = 100

// readComment reads an HTML comment that has its lines to itself. Anything else is left to be read as text.
func (r *markdownReader) readComment(at int) int {
	for end := at; end < min(len(r.lines), at+maxCommentLines); end++ {
		_, after, closed := strings.Cut(r.lines[end].Text, "-->")
		if !closed {
			continue
		}
		start, stop := r.lines[at].Start+len("<!--"), r.lines[end].End-len("-->")
		if after != "" || stop < start {
			break
		}
		r.add(Block{Kind: Comment, Passage: trimmed(r.text, start, stop)})
		return end + 1
	}
	return at
}

// underlined returns the level of a heading that the next line underlines, or 0.
func (r *markdownReader) underlined(at int) int {
	if at+1 == len(r.lines) || len(r.lines[at+1].Text) < 3 || len(r.lines[at].Text) > captionLimit/2 ||
		strings.HasSuffix(r.lines[at].Text, ".") || strings.HasPrefix(r.lines[at].Text, "- ") {
		return 0
	}
	switch under := r.lines[at+1].Text; "" {
	case strings.Trim(under, "="):
		return 1
	case strings.Trim(under, "-"):
		return 2
	}
	return 0
}

func isFence(text string) bool {
	return strings.HasPrefix(text, "~~~") || strings.HasPrefix(text, "```") && !strings.Contains(strings.TrimLeft(text, "`"), "`")
}

func isRule(text string) bool { return len(text) >= 3 && strings.Trim(text, "-*_= ") == "" }

func headingLevel(text string) int {
	level := len(text) - len(strings.TrimLeft(text, "#"))
	if level > 6 || level == len(text) || text[level] != ' ' {
		return 0
	}
	return level
}

// listMarker returns the bullet or number that opens a list item.
func listMarker(text string) string {
	end := strings.IndexAny(text[:min(len(text), 6)], " \t")
	if end < 1 {
		return ""
	}
	switch marker := text[:end]; marker {
	case "-", "*", "+", "•", "◦", "▪":
		return marker
	default:
		if closer := strings.TrimLeft(marker, "0123456789"); end > 1 && end <= 4 && (closer == "." || closer == ")") {
			return marker
		}
		return ""
	}
}

func footnoteMark(text string) string {
	if !strings.HasPrefix(text, "[^") {
		return ""
	}
	mark, rest, _ := strings.Cut(text[2:], "]")
	if !strings.HasPrefix(rest, ":") {
		return ""
	}
	return mark
}
