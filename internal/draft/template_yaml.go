package draft

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/spec"
)

// ReadTemplate reads a list of questions in YAML or JSON, or takes one from a template in any other format.
func ReadTemplate(file string, content []byte, options document.Options) (*Template, error) {
	if slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file))) {
		node, err := spec.Parse(file, content)
		if err != nil {
			return nil, err
		}
		return DecodeTemplate(node)
	}
	doc, err := document.Read(file, content, options)
	if err != nil {
		return nil, err
	}
	if doc.Unseen() > 0 {
		return nil, fmt.Errorf("part of %s cannot be read, so its questions would be incomplete: see `holdfast read %s`", file, file)
	}
	t, err := ExtractTemplate(doc)
	if err != nil {
		return nil, fmt.Errorf("cannot take questions from %s: %w", file, err)
	}
	return t, nil
}

const yamlPreface = `# Edit this list, and name it under "template:" in holdfast.yaml or with "holdfast grade --template".
# A section or question can take "optional: true", or "when: EXPRESSION" to apply to some cases only.
# A question can take a rule: "mentions: [WORD, …]", "matches: REGEXP", or "needs: figure", date or table.
`

// YAML writes the template for a person to edit.
func (t *Template) YAML() string {
	var out strings.Builder
	field := func(indent, name, value string) {
		if value != "" && value != `""` && value != "false" && value != "[]" {
			out.WriteString(indent + name + ": " + value + "\n")
		}
	}
	fmt.Fprintf(&out, "%sversion: %d\nsections:\n", yamlPreface, t.Version)
	for _, section := range t.Sections {
		field("  - ", "title", strconv.Quote(section.Title))
		field("    ", "optional", strconv.FormatBool(section.Optional))
		field("    ", "standard", strconv.FormatBool(section.Standard))
		field("    ", "when", strconv.Quote(section.When))
		if len(section.Questions) > 0 {
			out.WriteString("    questions:\n")
		}
		for _, q := range section.Questions {
			const indent = "        "
			field("      - ", "ask", strconv.Quote(q.Ask))
			field(indent, "optional", strconv.FormatBool(q.Optional))
			field(indent, "when", strconv.Quote(q.When))
			field(indent, "mentions", "["+strings.Join(quoteEach(q.Mentions), ", ")+"]")
			field(indent, "matches", strconv.Quote(q.Matches))
			field(indent, "needs", q.Needs)
		}
	}
	if len(t.Text) > 0 {
		out.WriteString("text: # the template's other wording, which never counts as an answer\n")
		out.WriteString("  - " + strings.Join(quoteEach(t.Text), "\n  - ") + "\n")
	}
	return out.String()
}

// quoteEach relies on Go's escapes being YAML's too.
func quoteEach(texts []string) []string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = strconv.Quote(text)
	}
	return quoted
}
