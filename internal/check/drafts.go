package check

import (
	"context"
	"fmt"
	"path/filepath"

	"holdfast/internal/document"
	"holdfast/internal/draft"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	registerSection(spec.Key{
		Name:    "template",
		Summary: "The template that drafts follow: a docx or Markdown file, or the list of questions that `holdfast template` writes.",
		Shapes:  []any{"", draft.Template{}},
	})
}

// templated is the option of the checks that read a template.
type templated struct {
	Template spec.Node `json:"template" doc:"A template or a list of questions. The default is the suite's template, or an earlier check's."`
}

// examine decides about a document that could be read.
type examine func(ctx context.Context, s *Subject, d draft.Draft) record.Verdict

// onDraft builds a check of the delivered document. Its unread parts count as unseen.
func onDraft(env *Env, template spec.Node, decide examine) (Checker, error) {
	open, err := draftOpener(env, template)
	return Func(func(ctx context.Context, s *Subject) record.Verdict {
		d, err := open(s)
		if err != nil {
			return undecided("%v", err)
		}
		verdict := decide(ctx, s, d)
		if unseen := d.Unseen(); unseen > 0 {
			if verdict.Total += unseen; verdict.Status == record.Pass {
				verdict.Reason = record.Count(unseen, "part") + " of the document could not be read"
			}
		}
		return verdict
	}), err
}

// draftOpener loads a check's template now, and returns what reads each sample's draft.
func draftOpener(env *Env, template spec.Node) (func(*Subject) (draft.Draft, error), error) {
	gaps, err := gapsOf(env)
	if err != nil {
		return nil, err
	}
	if !template.Present() {
		template = env.Sections["template"]
	}
	own, err := templateAt(env, template)
	return func(s *Subject) (draft.Draft, error) {
		latest, _ := Memo(s, "template", func() (**draft.Template, error) { return new(*draft.Template), nil })
		if own != nil {
			*latest = own
		}
		doc, err := documentOf(env, s)
		return draft.Draft{Document: doc, Gaps: gaps, Template: *latest}, err
	}, err
}

// templateAt reads the template that a node names or holds, and is nil for an absent one.
func templateAt(env *Env, node spec.Node) (*draft.Template, error) {
	if !node.Present() {
		return nil, nil
	}
	return Shared(env, "template "+string(node.Value), func() (template *draft.Template, err error) {
		if name := node.Value.Text(); !node.Value.IsString() {
			template, err = draft.DecodeTemplate(node)
		} else if content, readErr := env.Files.Read(name); readErr != nil {
			return nil, node.Errorf("template: %v", readErr)
		} else {
			template, err = draft.ReadTemplate(suitePath(env, name), content, document.Options{Cache: env.Cache})
		}
		if err != nil {
			return nil, node.Wrap(err)
		}
		for _, section := range template.Sections {
			for _, when := range section.Conditions() {
				if _, err := condition(env, when); err != nil {
					return nil, node.Errorf("section %q of the template: when: %v", section.Title, err)
				}
			}
		}
		return template, nil
	})
}

func condition(env *Env, source string) (*expression, error) {
	return Shared(env, "condition "+source, func() (*expression, error) { return compileExpression(source) })
}

func suitePath(env *Env, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(env.Dir, name)
}

// rubricDocument reads a file that a check names, which must be readable in full.
func rubricDocument(env *Env, node spec.Node) (*document.Document, error) {
	name := node.Value.Text()
	content, err := env.Files.Read(name)
	if err != nil {
		return nil, node.Wrap(err)
	}
	doc, err := document.Read(name, content, document.Options{Cache: env.Cache})
	if err == nil && doc.Unseen() > 0 {
		err = fmt.Errorf("part of %s cannot be read: see `holdfast read %[1]s`", name)
	}
	return doc, node.Wrap(err)
}

// faultless is the verdict that fails on any finding.
func faultless(findings []record.Finding, seen int) record.Verdict {
	verdict := record.Verdict{Status: record.Pass, Seen: seen, Total: seen, Findings: findings}
	if len(findings) > 0 {
		verdict.Status, verdict.Reason = record.Fail, findings[0].Message
	}
	if len(findings) > 1 {
		verdict.Reason += fmt.Sprintf(" (and %d more)", len(findings)-1)
	}
	return verdict
}

// groundsOf returns the documents that a draft may draw on, which are its evidence and its input, with their names. It
// also says why any could not be read in full.
func groundsOf(env *Env, s *Subject) (docs []*document.Document, names, unread []string) {
	for _, source := range sourcesOf(env, s) {
		name := record.Clip(source.ID, shownLength/2)
		if source.Err != nil {
			unread = append(unread, source.Err.Error())
			continue
		}
		if source.Document.Unseen() > 0 {
			unread = append(unread, "part of "+name+" could not be read")
		}
		if source.Document.Text != "" {
			docs, names = append(docs, source.Document), append(names, name)
		} else if source.File == nil {
			unread = append(unread, "the evidence "+name+" has an id and no text")
		}
	}
	if input := inputOf(s); input != nil {
		docs, names = append(docs, input), append(names, "the input")
	}
	return docs, names, unread
}
