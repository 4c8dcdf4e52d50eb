package production

import (
	"io"

	"holdfast/internal/record"
	"holdfast/internal/table"
)

// ReadJSON reads the items of a request: one object, a list of them, or JSON Lines.
func (r *Reader) ReadJSON(body io.Reader) (items []*record.Item, err error) {
	for row, err := range table.JSONRows("the request", body, r.options) {
		var item *record.Item
		if err == nil {
			item, err = r.Item(row)
		}
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}
