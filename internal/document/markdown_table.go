package document

import "strings"

// tableAt returns the separator of the table that starts at a line, or 0. Without a row of dashes, it takes two lines
// that part alike; commas and semicolons, which prose has too, must also have no space after them in the first.
func (r *markdownReader) tableAt(at int) byte {
	first := r.lines[at].Text
	if len(first) > 2 && first[0] == '|' && first[len(first)-1] == '|' {
		return '|'
	}
	if at+1 == len(r.lines) || r.lines[at+1].Text == "" || listMarker(first) != "" {
		return 0
	}
	for _, separator := range []byte("|\t,;") {
		if strings.IndexByte(first, separator) < 0 || strings.IndexByte(r.lines[at+1].Text, separator) < 0 {
			continue
		}
		if (separator == ',' || separator == ';') && !isCSVHeader(first, separator) {
			continue
		}
		width := len(r.cells(at, separator))
		if width > 1 && (width == len(r.cells(at+1, separator)) || separator == '|' && isDashes(r.lines[at+1].Text)) {
			return separator
		}
	}
	return 0
}

func isCSVHeader(text string, separator byte) bool {
	if strings.Contains(text, `"`) {
		parts := strings.Split(text, `"`)
		for quoted := 1; quoted < len(parts); quoted += 2 {
			parts[quoted] = ""
		}
		text = strings.Join(parts, `"`)
	}
	hasBlank := text[0] == separator || strings.Contains(text, string([]byte{separator, separator}))
	if strings.Contains(text, string(separator)+" ") || strings.HasSuffix(text, ".") || text[len(text)-1] == separator && !hasBlank {
		return false
	}
	// A separator between digits with exactly three after it groups thousands.
	for i := 1; i+3 < len(text); i++ {
		if text[i] == separator && isDigits(text[i-1:i]) && isDigits(text[i+1:i+4]) && (i+4 == len(text) || !isDigits(text[i+4:i+5])) {
			return false
		}
	}
	return true
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func isDashes(text string) bool {
	return strings.Trim(text, "|-:+ \t") == "" && strings.Contains(text, "-")
}

func (r *markdownReader) readTable(first int, separator byte) int {
	table := &Table{HeaderRows: 1}
	at, width := first, 0
	for ; at < len(r.lines) && strings.IndexByte(r.lines[at].Text, separator) >= 0; at++ {
		if isDashes(r.lines[at].Text) && (at == first+1 || strings.Contains(r.lines[at].Text, "--")) {
			continue
		}
		row := r.cells(at, separator)
		if width > 0 && len(row) != width && (separator == ',' || separator == ';') {
			break
		}
		width = len(row)
		table.Rows = append(table.Rows, row)
		table.starts = append(table.starts, r.lines[at].Start)
	}
	if len(table.Rows) == 0 || width == 0 {
		return max(at, first+1)
	}
	if ruled := at > first+1 && isDashes(r.lines[first+1].Text); !ruled && isData(table.Rows[0]) {
		table.HeaderRows = 0
	}
	r.addTable(table, Span{r.lines[first].Start, r.lines[at-1].End})
	return at
}

// cells parts a line at each separator that is not escaped or quoted.
func (r *markdownReader) cells(at int, separator byte) []Cell {
	start, end := r.lines[at].Start, r.lines[at].End
	switch separator {
	case '|':
		if r.text[start] == '|' {
			start++
		}
		if end > start && r.text[end-1] == '|' && r.text[end-2] != '\\' {
			end--
		}
	case '\t':
		for start > 0 && r.text[start-1] == '\t' {
			start--
		}
		for end < len(r.text) && r.text[end] == '\t' {
			end++
		}
	}
	cells := make([]Cell, 0, strings.Count(r.text[start:end], string(separator))+1)
	quoted := false
	for i := start; i <= end; i++ {
		switch {
		case i == end || r.text[i] == separator && !quoted && (separator != '|' || r.text[i-1] != '\\'):
			cells = append(cells, Cell{Passage: unescapeCell(trimmed(r.text, start, i), separator)})
			start = i + 1
		case r.text[i] == '"' && separator != '|' && r.text[start] == '"':
			quoted = !quoted
		}
	}
	return cells
}

func unescapeCell(cell Passage, separator byte) Passage {
	if separator == '|' {
		cell.Text = strings.ReplaceAll(cell.Text, `\|`, "|")
	} else if n := len(cell.Text); n >= 2 && cell.Text[0] == '"' && cell.Text[n-1] == '"' {
		cell = Passage{strings.ReplaceAll(cell.Text[1:n-1], `""`, `"`), Span{cell.Start + 1, cell.End - 1}}
	}
	return cell
}
