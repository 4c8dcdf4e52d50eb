package check

import (
	"context"
	"path"
	"slices"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/draft"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "unchanged",
		Summary: "Text that must never be altered is in the document word for word.",
		Example: "unchanged: {file: declaration.docx}",
		Shapes:  []any{"", []string{}, unchangedOptions{}},
		New:     newUnchanged,
	})
}

type unchangedOptions struct {
	Text spec.Node `json:"text" doc:"One text, or a list of them."`
	File spec.Node `json:"file" doc:"One document or several, each of whose paragraphs and cells must be kept."`
}

func newUnchanged(value spec.Node, env *Env) (Checker, error) {
	var options unchangedOptions
	if err := decodeEither(value, &options, &options.Text); err != nil {
		return nil, err
	}
	var texts []string
	files := options.File.Items()
	for _, item := range options.Text.Items() {
		var text string
		if err := item.Decode(&text); err != nil {
			return nil, err
		}
		if !value.Value.IsObject() && !strings.Contains(text, " ") && slices.Contains([]string{".md", ".txt", ".docx", ".pdf", ".html"}, path.Ext(text)) {
			files = append(files, item)
		} else {
			texts = append(texts, text)
		}
	}
	for _, file := range files {
		doc, err := rubricDocument(env, file)
		if err != nil {
			return nil, err
		}
		for block, passage := range doc.Passages() {
			if block.Kind != document.Heading {
				texts = append(texts, passage.Text)
			}
		}
	}
	var fixed []*document.Document
	for _, text := range texts {
		if doc := document.FromText(text); doc.Measure(nil).Words > 0 {
			fixed = append(fixed, doc)
		}
	}
	if len(fixed) == 0 {
		return nil, value.Errorf("unchanged needs the text to keep, or `{file: PATH}`")
	}
	return onDraft(env, spec.Node{}, func(_ context.Context, _ *Subject, d draft.Draft) record.Verdict {
		var findings []record.Finding
		for _, text := range fixed {
			if finding, altered := d.Altered(text); altered {
				findings = append(findings, finding)
			}
		}
		if len(findings) > 0 && d.Unseen() > 0 {
			return undecided("%s, but part of the document could not be read", findings[0].Message)
		}
		return faultless(findings, len(fixed))
	})
}
