package draft

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/record"
)

// pattern is a regular expression with hints: a text that it matches has one of them in lower case. Most text has
// none, and is passed over many times faster than the expression could.
type pattern struct {
	hints []string
	find  func() *regexp.Regexp
}

func hinted(expression string, hints ...string) pattern {
	return pattern{hints, lazyRegexp(expression)}
}

func findAll(patterns []pattern, text string) (spans []document.Span) {
	lower := strings.ToLower(text)
	for _, p := range patterns {
		if !slices.ContainsFunc(p.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			continue
		}
		for _, match := range p.find().FindAllStringIndex(text, -1) {
			spans = append(spans, document.Span{Start: match[0], End: match[1]})
		}
	}
	return spans
}

const fillMeIn = `(?i:(?:insert|enter|add|type|your|placeholder|todo|describe|explain|name|date|amount|figure|number|value|x+)(?:[ :_][^\]>\d]*)?|` +
	`(?:insert|enter|todo|placeholder)\b[^\]>]*|[a-z' ]+[ _](?:name|title|date|number|amount|here))`

var placeholders = []pattern{
	hinted(`\[(?:`+fillMeIn+`|[A-Z]+(?:_[A-Z]+)+|\.\.\.+|[●•])\]`, "["),
	hinted(`<<[^<>]{1,60}>>|<`+fillMeIn+`>`, "<"),
	hinted(`\{\{[^{}]{1,80}\}\}|\{%[^{}]{1,80}%\}|\$?\{[A-Za-z_]{2,40}\}`, "{"),
	hinted(`[£$€]\s?[Xx]+(?:[.,][Xx]+)*(?:m|k|bn)?\b|\b[Xx]{1,3}(?:\.[Xx]+)?%|\bX{3,}\b|\b20[Xx]{2}\b`, "xx", "£x", "$x", "€x", "x%"),
	hinted(`\b(?:TODO|FIXME|TBD|TBC|PLACEHOLDER)\b`, "todo", "fixme", "tbd", "tbc", "placeholder"),
	hinted(`(?i)lorem ipsum|click (?:or tap )?here to enter (?:text|a date)|error! (?:reference source not found|bookmark not defined)|\[object Object\]`,
		"lorem", "here to enter", "error!", "[object"),
	hinted(`(?i)\bas an ai (?:language model|assistant|model)\b|^(?:(?:sure|certainly)[!,] )?here is (?:the|a|your) (?:revised|rewritten|updated|requested) \w+`,
		"as an ai", "here is "),
}

var strayMarkdown = []pattern{
	hinted(`(?:^|\B)\*\*[^*\s](?:[^*]*[^*\s])?\*\*|\b__[^_]+__\b`, "**", "__"),
	hinted("```\\w*|`[^`]+`", "`"),
	hinted(`^#{1,6} \S+`, "# "),
	hinted(`\[[^\]]+\]\((?:https?:|#|/)[^)]*\)`, "]("),
	hinted(`\|\s*:?-{3,}[-:| ]*|^\|.*\|$`, "|"),
	hinted(`<br\s*/?>|</[a-z]+\d?>|&(?:nbsp|amp|lt|gt);`, "<", "&"),
}

var textToCome = lazyRegexp(`(?i)^\W*(?:(?:(?:this section|content|text|details?|more|it|this) )?(?:(?:is|are) )?(?:to be|will be) ` +
	`(?:completed|confirmed|added|written|provided|determined|drafted|updated)(?: \w+){0,5}|to follow|coming soon|pending|tb[acd]|todo|` +
	`(?:this section is )?(?:intentionally )?left blank|see (?:above|below))\W*$`)

const maxStandInBytes = 100

// isStandIn reports whether a text only holds the place of one to come.
func isStandIn(text string) bool {
	spans := findAll(placeholders, text)
	if len(spans) == 0 {
		return len(text) <= maxStandInBytes && textToCome().MatchString(text)
	}
	words := len(keysOf(text))
	for _, span := range spans {
		words -= len(keysOf(text[span.Start:span.End]))
	}
	return words < leastContent || strings.Contains(strings.ToLower(text), "lorem ipsum")
}

// instructs reports whether a sentence is guidance from the template. A word or two may be a heading or a label.
func (t *Template) instructs(sentence string) bool {
	return t != nil && t.wording[document.Wording(bare(sentence))] && document.CountWords(sentence) >= leastContent
}

// blanks lists the template's own bracketed placeholders.
func (t *Template) blanks() (blanks []string) {
	if t == nil {
		return nil
	}
	texts := slices.Clone(t.Text)
	for _, section := range t.Sections {
		texts = append(texts, optionalMark().ReplaceAllString(section.Title, ""))
	}
	for _, text := range texts {
		blanks = append(blanks, titleAside().FindAllString(text, -1)...)
	}
	return slices.DeleteFunc(blanks, func(blank string) bool { return hasDigit(blank) || document.CountWords(blank) == 0 })
}

// Leftovers finds the template's guidance, placeholders, and Markdown in a file that does not render it. A marked gap is
// none of these. It also counts the passages that it looked at.
func (d Draft) Leftovers() (findings []record.Finding, passages int) {
	blanks := map[string]bool{}
	for _, blank := range d.Template.blanks() {
		blanks[blank] = true
	}
	for i := range d.Blocks {
		block := &d.Blocks[i]
		if block.Kind == document.Comment || block.Kind == document.Code {
			continue
		}
		for passage := range block.Passages() {
			passages++
			end := 0
			for _, found := range d.leftoversIn(block, d.Gaps.Blank(passage.Text), blanks) {
				if found.Start >= end {
					span := d.Within(passage, found.Start, found.End)
					findings, end = append(findings, d.Finding(span, found.what+": "+Quoted(passage.Text[found.Start:found.End]))), found.End
				}
			}
		}
	}
	return findings, passages
}

type leftover struct {
	document.Span
	what string
}

func (d Draft) leftoversIn(block *document.Block, text string, blanks map[string]bool) (found []leftover) {
	add := func(what string, spans ...document.Span) {
		for _, span := range spans {
			found = append(found, leftover{span, what})
		}
	}
	// A heading or a form's cell may ask the question that the text beside it answers.
	if d.Template != nil && block.Kind != document.Heading {
		for _, span := range document.Sentences(text) {
			if sentence := text[span.Start:span.End]; d.Template.instructs(sentence) && (block.Table == nil || !strings.HasSuffix(sentence, "?")) {
				add("template text left in", span)
			}
		}
	}
	if len(blanks) > 0 && strings.ContainsAny(text, "[<") {
		for _, match := range titleAside().FindAllStringIndex(text, -1) {
			if blanks[text[match[0]:match[1]]] {
				add("placeholder left in", document.Span{Start: match[0], End: match[1]})
			}
		}
	}
	for _, span := range findAll(placeholders, text) {
		if isLink := strings.HasPrefix(text[span.End:], "("); !isLink && !strings.EqualFold(text[span.Start:span.End], "[x]") {
			add("placeholder left in", span)
		}
	}
	if d.Format != document.Markdown && d.Format != document.JSON {
		add("stray Markdown", findAll(strayMarkdown, text)...)
	}
	slices.SortStableFunc(found, func(a, b leftover) int { return cmp.Compare(a.Start, b.Start) })
	return found
}
