package main

import (
	"fmt"
	"strings"

	"holdfast/internal/record"
)

const judgedSuite = "target: {outputs: rows.jsonl}\nconcurrency: 64\n" +
	"judge: {model: 'openai:gpt-4o-mini', embeddings: 'openai:text-embedding-3-small'}\n"

// judgedChecks has each kind of check that asks a model.
var judgedChecks = []string{
	"judge: The paper names a plan.", "defects: defects.yaml", "diagnose", "claims", "coverage: {template: template.md, by: judge}", "similar",
}

// judgedRow is an output that shares no sentence with its evidence, nor with another row, so each must be asked about.
func judgedRow(row, paragraphs int) string {
	var text strings.Builder
	for i := range paragraphs {
		fmt.Fprintf(&text, "## Area %d\n\n%s\n\n", i+1, sentence(row*paragraphs+i))
	}
	source := strings.NewReplacer("cost", "was bought for", "serves", "feeds").Replace(text.String())
	return string(record.ValueOf(map[string]any{
		"id": row, "input": "Draft the paper.", "output": text.String(), "expected": source,
		"evidence": []any{map[string]string{"id": "source", "text": source}},
	}))
}

// judgedChecksScript runs each as a variant. All must pass, so none is timed without having been measured.
func judgedChecksScript() script {
	variants, commands := variantsOf(judgedChecks)
	return script{name: "sections in each of 20 outputs, by judged check", usual: 50, commands: commands, write: func(f *folder, size int) {
		f.write("holdfast.yaml", judgedSuite+variants)
		f.write("defects.yaml", "promise: {severity: serious, description: It promises an outcome that we do not control.}")
		f.rows("template.md", size, func(i int) string { return fmt.Sprintf("## Area %d\n\nHow many homes are served?\n", i+1) })
		f.rows("rows.jsonl", 20, func(i int) string { return judgedRow(i, size) })
	}}
}

var judgedCasesScript = script{name: "judged cases", usual: 1000, commands: []string{"run", "accept", "gate", "regrade"}, write: func(f *folder, size int) {
	f.write("holdfast.yaml", judgedSuite+"checks: ["+judgedChecks[0]+"]")
	f.rows("rows.jsonl", size, func(i int) string { return judgedRow(i, 1) })
}}
