package figure

import (
	"slices"
	"strconv"
	"strings"

	"holdfast/internal/document"
)

func (r *reader) field(block *document.Block) {
	if r.fields == nil {
		r.fields = &grid{columns: make([]line, 1), lists: map[string]int{}}
		r.grids = append(r.grids, r.fields)
	}
	g := r.fields
	g.noteLists(block.Label)
	g.rows = append(g.rows, line{})
	row := len(g.rows) - 1
	if r.cell(block, block.Passage, g, row, 0, false); len(g.rows[row].mentions) == 0 {
		g.rows = g.rows[:row]
		return
	}
	g.rows[row].names = nil
	g.rows[row].nameFrom(withoutIndexes(block.Label))
	for _, m := range g.rows[row].mentions {
		r.settle(m, implied{})
	}
}

// noteLists counts the items of each list on a JSONPath, under the words of its key.
func (g *grid) noteLists(path string) {
	for rest, found := path, true; found; {
		var key, position string
		key, rest, _ = strings.Cut(rest, "[")
		position, rest, found = strings.Cut(rest, "]")
		if at, err := strconv.Atoi(position); err == nil {
			for _, t := range tokenize(splitCamel(key[strings.LastIndexByte(key, '.')+1:]), nil) {
				g.lists[stem(t.text)] = at + 1
			}
		}
	}
}

// withoutIndexes drops the root and the list positions from a JSONPath.
func withoutIndexes(path string) string {
	steps := strings.FieldsFunc(strings.TrimPrefix(path, "$"), func(r rune) bool { return r == '[' || r == ']' })
	return strings.Join(slices.DeleteFunc(steps, allDigits), " ")
}

// maxColumns is how many columns of a table are told apart. The cells of any others are read as prose.
const maxColumns = 256

func (r *reader) table(block *document.Block, note implied) {
	t := block.Table
	if len(t.Rows) == 0 {
		return
	}
	g := &grid{rows: make([]line, len(t.Rows)), columns: make([]line, min(len(t.Rows[0]), maxColumns))}
	r.grids = append(r.grids, g)
	g.caption.nameFrom(strings.TrimPrefix(t.Caption, "$"))
	r.header(block, g)
	wide, group := g.declared.or(g.caption.implied), []term(nil)
	if foot := t.Rows[len(t.Rows)-1]; len(foot) > 0 && isAlone(foot, 0) && wide.scale == 0 {
		wide = wide.or(impliedBy(tokenize(foot[0].Text, nil), false))
	}
	if n := len(r.declared); n > 0 {
		wide = wide.or(r.declared[n-1])
	}
	if wide.scale == 0 {
		wide = wide.or(note)
	}
	whole, wides := wide, make([]implied, len(t.Rows))
	for row := t.HeaderRows; row < len(t.Rows); row++ {
		for column := range t.Rows[row] {
			if cell := &t.Rows[row][column]; cell.Text != "" && (!cell.Merged || column == 0) {
				r.tableCell(block, cell, g, row, column)
			}
		}
		l := &g.rows[row]
		if !slices.ContainsFunc(l.mentions, (*mention).isAmountCell) && len(l.names) <= 1 || l.implied.declared && onlyDeclares(t.Rows[row][0].Text) {
			if wide.unit.kind != Money {
				wide.unit = whole.unit // a scale or a currency goes on to the end of the table, but "%" ends with its group
			}
			group, wide = slices.Concat(l.names...), l.implied.or(wide)
		}
		l.group, wides[row] = group, wide
	}
	g.tellColumns(t)
	for row := range g.rows {
		for _, m := range g.rows[row].mentions {
			r.settle(m, wides[row])
		}
	}
	g.declared = wide
}

func (m *mention) isAmountCell() bool { return m.isCell() && m.Kind.isAmount() && !m.label }

func (r *reader) tableCell(block *document.Block, cell *document.Cell, g *grid, row, column int) {
	if cell.Merged {
		g.rows[row].nameFrom(cell.Text)
		return
	}
	if column >= maxColumns {
		r.prose(block, cell.Passage)
		return
	}
	before := len(r.mentions)
	r.cell(block, cell.Passage, g, row, column, column == 0)
	if found := r.mentions[before:]; len(found) == 1 && cell.Exact != "" && r.hide == nil {
		found[0].sharpen(cell.Exact)
	}
}

// sharpen replaces a workbook's displayed number with the stored one, when it only rounds it, and tells 6 April from 4 June.
func (m *mention) sharpen(stored string) {
	if m.Kind == Date {
		if days := Scan(stored); len(days) == 1 && m.ambiguous && sameDay(&m.Quantity, &days[0]) {
			m.Day, m.ambiguous = days[0].Day, false
		}
		return
	}
	exact, ok := parseNumeral(strings.TrimPrefix(stored, "-"), false)
	if m.Kind == Percent {
		exact = exact.shifted(2)
	}
	if ok && m.Kind.isAmount() && m.Value.abs().rounds(exact) {
		if m.Value.Digits < 0 {
			exact = exact.negated()
		}
		m.Value, m.printed = exact, exact
	}
}

// cell reads one cell. Figures with few words around them are values of the row and column; other text names the row.
func (r *reader) cell(block *document.Block, passage document.Passage, g *grid, row, column int, leftmost bool) {
	_, ts, quantities := r.scan(passage)
	quantities = slices.DeleteFunc(quantities, func(q Quantity) bool { return q.implicit })
	l, others := &g.rows[row], 0
	if leftmost && row > 0 {
		l.number(ts, quantities, &g.columns[0])
	}
	for i := range ts {
		if ts[i].kind == wordToken {
			others++
		}
	}
	alone := len(quantities) == 1 && others == 0
	for _, q := range quantities {
		for _, t := range ts[q.first : q.last+1] {
			if t.kind == wordToken && !q.label {
				others--
			}
		}
	}
	isValue := len(quantities) > 0 && !quantities[0].fused && (alone || others <= 2 && !leftmost && !quantities[0].label || others == 0)
	if isValue && quantities[0].Value.Digits == 0 && strings.Contains(passage.Text, "000") && !strings.ContainsAny(passage.Text, ".,:") {
		isValue, quantities = false, nil // "$000" is a scale
	}
	if !isValue || leftmost && !quantities[0].Kind.isAmount() {
		said := l.implied
		if l.addName(ts, quantities); !leftmost && len(ts) == 1 && ts[0].kind == wordToken && !g.columns[column].mayHoldUnits() {
			l.implied = said // a name or a code, such as LB, that only looks like a unit
		}
	}
	before := len(r.mentions)
	if isValue {
		for i := range quantities {
			m := r.mention(block, passage, &quantities[i])
			m.label = m.label && !alone
			m.placeInRange(quantities, i)
			if m.bracketed && m.Value.Digits > 0 && i == 0 {
				m.Value, m.printed = m.Value.negated(), m.printed.negated()
			}
		}
	} else if len(quantities) > 0 {
		numbered := quantities[0].label
		if found := r.prose(block, passage); numbered && len(found) > 0 {
			found[0].label = true
		}
	}
	for _, m := range r.mentions[before:] {
		m.grid, m.row, m.column = g, int32(row), int32(column)
	}
	l.mentions = append(l.mentions, r.mentions[before:]...)
}

// tellColumns decides from whole columns what one cell cannot show: whether 2019 is a year, whether 1, 2, 3 only number
// the rows, and the unit that accounts print in the first row alone.
func (g *grid) tellColumns(t *document.Table) {
	cells := make([][]*mention, len(g.columns))
	for _, row := range g.rows {
		for _, m := range row.mentions {
			if m.isCell() {
				cells[m.column] = append(cells[m.column], m)
			}
		}
	}
	for column, mentions := range cells {
		amounts := slices.ContainsFunc(mentions, (*mention).isAmountCell) || g.columns[column].implied.unit.kind != Number
		numbering := numbersRows(t.ColumnName(column), column, mentions)
		for _, m := range mentions {
			switch row := &g.rows[m.row]; {
			case numbering:
				m.label = true
				row.names = append(row.names, append(slices.Concat(g.columns[column].names...), term{stem: m.Value.String()}))
			case m.Kind == Year && amounts && column > 0:
				m.Kind, m.bare = Number, true
			case m.Kind == Year && column > 0:
				row.periods = append(row.periods, period{m.year(), m.year()})
			case m.Kind == Money && g.declared.unit.kind == Number && m.Unit != "":
				g.caption.implied.unit = unit{kind: Money, name: m.Unit}
			}
		}
	}
}

func numbersRows(heading string, column int, cells []*mention) bool {
	heading = strings.Trim(strings.ToLower(heading), ".*")
	if words().references[heading] && (len(heading) > 2 || !isLower(heading[0])) && heading != "volume" && !strings.HasSuffix(heading, "s") && heading != "figure" && heading != "level" || heading == "id" {
		return !slices.ContainsFunc(cells, func(m *mention) bool { return m.Kind != Number })
	}
	for i, m := range cells {
		if m.Kind != Number || m.Value != (Decimal{Digits: int64(i + 1)}) {
			return false
		}
	}
	return column == 0 && (len(cells) > 1 || heading == "no")
}

// settle gives a cell what its row, its column and its table imply.
func (r *reader) settle(m *mention, wide implied) {
	row, column := &m.grid.rows[m.row], &m.grid.columns[m.column]
	if m.days == 0 {
		m.days = row.days | column.days
	}
	if !m.isAmountCell() {
		return
	}
	if periods := slices.Concat(row.periods, column.periods); len(periods) == 1 {
		m.period = periods[0]
	}
	if wide.scale != 0 && wide.unit.kind != Money {
		wide.unit = unit{} // "in millions, and as a percentage"
	}
	if wide.exceptions && (row.isRate || column.isRate) {
		wide.scale = 0 // "in millions, except per share"
	}
	own := row.implied.or(column.implied)
	if column.implied.unit.kind == Percent {
		own = column.implied
	}
	m.apply(own)
	m.loose = own.unit.shift == 0 && m.apply(wide) || own.exceptions || column.implied.declared
	if m.Kind == Money {
		r.currencies[m.Unit] = true
	}
}
