package document

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonValue is a JSON value with its place in the source.
type jsonValue struct {
	Passage               // of a scalar; for a string, without its quotes
	kind    jsontext.Kind // '{', '[' or a scalar's
	key     Passage       // its name in the object that holds it
	members []jsonValue
}

func (v *jsonValue) isScalar() bool { return v.kind != '{' && v.kind != '[' }

// readJSON makes each value a field and each list of objects a table. It reads JSON Lines as one list.
func readJSON(text string) (*Document, error) {
	decoder := jsontext.NewDecoder(bytes.NewBufferString(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	root := jsonValue{kind: '['}
	for {
		value, err := parseJSON(decoder, text)
		if errors.Is(err, io.EOF) && len(root.members) > 0 {
			break
		}
		if err != nil {
			return nil, err
		}
		root.members = append(root.members, value)
	}
	if len(root.members) == 1 {
		root = root.members[0]
	}
	o := newOutline(JSON)
	o.addJSON(&root, "$")
	return o.finish(text, len(text)), nil
}

func parseJSON(decoder *jsontext.Decoder, text string) (jsonValue, error) {
	value := jsonValue{kind: decoder.PeekKind()}
	if value.isScalar() {
		raw, err := decoder.ReadValue()
		if err != nil {
			return value, err
		}
		value.Passage = jsonScalar(text, int(decoder.InputOffset())-len(raw), raw)
		return value, nil
	}
	if _, err := decoder.ReadToken(); err != nil {
		return value, err
	}
	value.Start = int(decoder.InputOffset()) - 1
	for next := decoder.PeekKind(); next != '}' && next != ']'; next = decoder.PeekKind() {
		var name jsonValue
		var err error
		if value.kind == '{' {
			if name, err = parseJSON(decoder, text); err != nil {
				return value, err
			}
		}
		member, err := parseJSON(decoder, text)
		if err != nil {
			return value, err
		}
		member.key = name.Passage
		value.members = append(value.members, member)
	}
	_, err := decoder.ReadToken()
	value.End = int(decoder.InputOffset())
	return value, err
}

func jsonScalar(text string, start int, raw []byte) Passage {
	end := start + len(raw)
	switch {
	case raw[0] == 'n':
		return Passage{Span: Span{start, start}}
	case raw[0] != '"':
		return Passage{text[start:end], Span{start, end}}
	case bytes.IndexByte(raw, '\\') < 0:
		return Passage{text[start+1 : end-1], Span{start + 1, end - 1}}
	}
	// The decoder has checked the escapes; the only error left is invalid UTF-8, which is replaced.
	unquoted, _ := jsontext.AppendUnquote(nil, raw)
	return Passage{string(unquoted), Span{start + 1, end - 1}}
}

func (o *outline) addJSON(value *jsonValue, path string) {
	if value.isScalar() {
		if value.Text != "" {
			o.add(Block{Kind: Field, Label: path, Passage: value.Passage})
		}
		return
	}
	if table := jsonTable(value, path); table != nil {
		o.addTable(table, Span{value.members[0].Start, value.members[len(value.members)-1].End})
		return
	}
	for i := range value.members {
		o.addJSON(&value.members[i], path+value.step(i))
	}
}

// step is the part of a JSONPath that leads from a value to one of its members.
func (v *jsonValue) step(member int) string {
	if v.kind == '[' {
		return "[" + strconv.Itoa(member) + "]"
	}
	key := v.members[member].key.Text
	if key == "" || strings.ContainsFunc(key, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		return "[" + strconv.Quote(key) + "]"
	}
	return "." + key
}

const maxJSONColumns = 200

// jsonTable lays out a list of objects with a column for each key. It is nil for any other value, and for objects that
// hold lists or have little in common. The header's cells are marked Merged: keys are not statements.
func jsonTable(list *jsonValue, path string) *Table {
	if list.kind != '[' || len(list.members) == 0 {
		return nil
	}
	table := &Table{Caption: path, HeaderRows: 1, Rows: [][]Cell{nil}, starts: []int{-1}}
	columns := map[string]int{}
	var fill func(object *jsonValue, name, ref string) bool
	fill = func(object *jsonValue, name, ref string) bool {
		for i := range object.members {
			member := &object.members[i]
			name, ref := strings.TrimSpace(name+" "+member.key.Text), ref+object.step(i)
			if !member.isScalar() {
				if member.kind == '[' || !fill(member, name, ref) {
					return false
				}
				continue
			}
			column, known := columns[name]
			if !known {
				column, columns[name] = len(columns), len(columns)
				table.Rows[0] = append(table.Rows[0], Cell{Passage: Passage{name, member.key.Span}, Merged: true})
			}
			row := &table.Rows[len(table.Rows)-1]
			*row = append(*row, make([]Cell, max(0, column+1-len(*row)))...)
			(*row)[column] = Cell{Passage: member.Passage, Ref: ref}
		}
		return len(columns) <= maxJSONColumns
	}
	for i := range list.members {
		item := &list.members[i]
		table.Rows, table.starts = append(table.Rows, nil), append(table.starts, item.Start)
		if item.kind != '{' || !fill(item, "", path+list.step(i)) {
			return nil
		}
	}
	if len(columns) == 0 {
		return nil
	}
	return table
}
