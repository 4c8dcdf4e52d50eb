package main

import (
	"os"

	"github.com/rogpeppe/go-internal/testscript"

	"holdfast/internal/document"
)

func init() {
	// docx FROM.md TO.docx writes a Markdown file as Word.
	commands["docx"] = taking(2, func(ts *testscript.TestScript, args []string) {
		content, err := document.ToWord(document.FromText(ts.ReadFile(args[0])))
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(args[1]), content, 0o666))
	})
}
