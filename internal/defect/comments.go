package defect

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/table"
)

// The names that each column of a table of comments may have, the likeliest first.
var (
	textColumns     = []string{"comment", "comments", "review comment", "feedback", "remark", "note", "finding", "text"}
	aboutColumns    = []string{"quote", "excerpt", "passage", "text"}
	categoryColumns = []string{"defect", "category", "type"}
	severityColumns = []string{"severity"}
)

// ReadComments reads the comments in a Word file, or a table with one in each row.
func ReadComments(path string, options table.Options) (comments []Comment, err error) {
	if strings.EqualFold(filepath.Ext(path), ".docx") {
		comments, err = wordComments(path)
	} else {
		comments, err = rowComments(path, options)
	}
	comments = slices.DeleteFunc(comments, func(comment Comment) bool { return comment.Text == "" })
	if err == nil && len(comments) == 0 {
		err = fmt.Errorf("%s has no comments: give a Word file with some, or a table with a `comment` column", path)
	}
	return comments, err
}

func wordComments(path string) (comments []Comment, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	doc, err := document.Read(path, content, document.Options{})
	if err != nil {
		return nil, err
	}
	for _, block := range doc.Blocks {
		if block.Kind == document.Comment {
			comments = append(comments, Comment{Text: strings.TrimSpace(block.Text), About: strings.TrimSpace(doc.Text[block.Anchor.Start:block.Anchor.End])})
		}
	}
	return comments, nil
}

func rowComments(path string, options table.Options) (comments []Comment, err error) {
	options.Known = slices.Concat(textColumns, aboutColumns, categoryColumns, severityColumns)
	for row, err := range table.Rows(path, options) {
		if err != nil {
			return nil, err
		}
		used := map[string]bool{}
		take := func(names []string) string {
			for _, name := range names {
				if cell := row.Get(name); cell != "" && !used[name] {
					if used[name] = true; !table.Blank(cell) {
						return strings.TrimSpace(cell.Text())
					}
					break
				}
			}
			return ""
		}
		comments = append(comments, Comment{take(textColumns), take(aboutColumns), take(categoryColumns), take(severityColumns)})
	}
	return comments, nil
}
