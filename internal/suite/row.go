package suite

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/table"
)

// CaseFromRow makes a case of a row that was read with TableOptions. Columns that are neither case keys nor
// targetColumns go to meta when there is an input column, and otherwise form the input.
func (s *Suite) CaseFromRow(row table.Row, blobs record.Blobs, targetColumns []string) (*record.Case, error) {
	reader := caseReader{suite: s, blobs: blobs, file: row.Origin.File}
	c, err := reader.fromRow(row, targetColumns)
	switch {
	case err != nil:
		return nil, err
	case c.ID == "" && c.Input == "":
		c.ID = "line-" + strconv.Itoa(row.Origin.Line)
	case c.ID == "":
		c.ID = contentID(c)
	}
	return c, nil
}

func (r *caseReader) fromRow(row table.Row, targetColumns []string) (*record.Case, error) {
	c := &record.Case{Origin: row.Origin}
	var others []spec.Member
	var found faults
	hasInput := false
	for i, cell := range row.Cells {
		hasInput = hasInput || cell.Key == "input"
		switch {
		case isCaseColumn(cell):
			found.add(r.setFromCell(c, row, cell))
		case !slices.Contains(targetColumns, cell.Key):
			cell.Value = row.Scalar(i)
			others = append(others, cell)
		}
	}
	if hasInput && c.ID == "" && row.Get("id") != "" && table.Blank(c.Input) && len(c.Turns) == 0 && c.User == "" {
		found.add(row.Errorf("this row has neither an id nor an input: fill one in, or remove the row"))
	}
	switch {
	case len(others) == 0:
	case !hasInput && len(c.Turns) == 0 && c.User == "":
		c.Input = spec.Object(others)
	case c.Meta == "":
		c.Meta = spec.Object(others)
	case c.Meta.IsObject():
		c.Meta = merge(c.Meta, spec.Object(others))
	default:
		c.Meta = spec.Object(append(others, spec.Member{Key: "meta", Node: spec.Node{Value: c.Meta}}))
	}
	return c, found.err()
}

// isCaseColumn leaves out a `user` column of names, which exports often have, unlike a simulated user.
func isCaseColumn(cell spec.Member) bool {
	if cell.Key == "user" {
		return table.Structured(cell.Value).IsObject()
	}
	return slices.Contains(caseKeys(), cell.Key)
}

// In these columns, NULL or NaN can only be a tool's word for an empty cell.
var neverText = []string{"evidence", "relevant", "files", "checks", "turns", "env", "tools", "meta", "selected", "now", "retired", "revised", "critical", "contested"}

func (r *caseReader) setFromCell(c *record.Case, row table.Row, cell spec.Member) (err error) {
	switch {
	case !cell.Present():
		return nil
	case cell.Key == "input" || cell.Key == "expected" && row.Typed:
		return r.set(c, cell)
	case table.Blank(cell.Value), slices.Contains(neverText, cell.Key) && table.Unknown(cell.Value.Text()):
		return nil
	case cell.Key == "selected":
		c.Selected, err = timeCell(row, cell.Key, time.DateOnly)
		return err
	case cell.Key == "now":
		c.Now, err = timeCell(row, cell.Key, time.RFC3339Nano)
		return err
	case !row.Typed:
		if cell.Value, err = cellValue(cell); err != nil {
			return err
		}
	}
	return r.set(c, cell)
}

func timeCell(row table.Row, column, layout string) (string, error) {
	parsed, err := row.Time(column)
	return parsed.Format(layout), err
}

// cellValue reads the text of a cell whose key takes a list or a mapping.
func cellValue(cell spec.Member) (record.Value, error) {
	switch cell.Key {
	case "expected", "expectation", "revised", "retired":
		if strings.HasPrefix(string(cell.Value), `"'`) {
			return record.String(table.Unguard(cell.Value.Text())), nil
		}
	case "evidence", "meta", "user":
		return table.Structured(cell.Value), nil
	case "tags", "relevant", "files":
		return ListCell(cell.Value), nil
	case "checks", "turns", "env", "tools":
		node, err := spec.Parse("", []byte(cell.Value.Text()))
		if err != nil {
			return "", cell.Errorf("%s needs JSON or YAML: %v", cell.Key, strings.TrimLeft(err.Error(), ":0123456789 "))
		}
		return node.Value, nil
	}
	return cell.Value, nil
}

// ListCell reads a list from the text of a cell: JSON, Python's ['a', 'b'], or items between commas, semicolons, bars
// or line ends. Any other value is returned as it is.
func ListCell(cell record.Value) record.Value {
	if cell = table.Structured(cell); !cell.IsString() {
		return cell
	}
	text := strings.TrimSpace(cell.Text())
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		if node, err := spec.Parse("", []byte(text)); err == nil {
			return node.Value
		}
	}
	items := []string{}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;|\n", r) }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return record.ValueOf(items)
}
