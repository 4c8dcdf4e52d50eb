package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"

	"holdfast/internal/document"
	"holdfast/internal/record"
)

func init() {
	// docx FROM.md TO.docx writes a Markdown file as Word.
	commands["docx"] = taking(2, func(ts *testscript.TestScript, args []string) {
		content, err := document.ToWord(document.FromText(ts.ReadFile(args[0])))
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(args[1]), content, 0o666))
	})
	commands["pipeline"] = taking(1, pipelineCommand)
}

// pipeline N writes before.md and after.md, whose N sections differ only in the middle, and a row of outputs whose two
// stages report having written them.
func pipelineCommand(ts *testscript.TestScript, args []string) {
	count, err := strconv.Atoi(args[0])
	ts.Check(err)
	var stages []record.Stage
	for _, stage := range []struct{ name, file, middle string }{
		{"draft", "before.md", "It is thought that feeder %d might perhaps be rather old."},
		{"rewrite", "after.md", "Inspectors found corrosion along most of feeder %d last winter."},
	} {
		text, passages := "", make([]string, count)
		for i := range passages {
			passages[i] = fmt.Sprintf("Feeder %d runs from the primary substation to the edge of the town, and has done so without a break "+
				"since the day that it was first laid. "+stage.middle+" It will be replaced in the coming price control period.", i, i)
			text += fmt.Sprintf("# Feeder %d\n\n%s\n\n", i, passages[i])
		}
		ts.Check(os.WriteFile(ts.MkAbs(stage.file), []byte(text), 0o666))
		stages = append(stages, record.Stage{Name: stage.name, Received: record.ValueOf(count), Reported: record.ValueOf(count), Passages: passages})
	}
	row := record.ValueOf(map[string]any{"id": "paper", "file": "paper.docx", "stages": stages})
	ts.Check(os.WriteFile(ts.MkAbs("outputs.jsonl"), []byte(row+"\n"), 0o666))
}
