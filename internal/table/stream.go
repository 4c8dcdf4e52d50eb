package table

import (
	"io"
	"iter"
)

// JSONRows is Rows for JSON that is not in a file. name stands for it in messages.
func JSONRows(name string, text io.Reader, o Options) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		from := &source{path: name, options: o, orders: map[string]string{}}
		if err := from.readJSON(text, func(row Row) bool { return yield(row, nil) }); err != nil {
			yield(Row{}, err)
		}
	}
}
