package figure

import (
	"slices"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/record"
)

// Expected is what a draft must cite: ids of sources, clauses such as "clause 4.2", or both, as in "policy §4.2".
type Expected struct {
	Names []string
	Only  bool // it may cite nothing else
}

// Cites holds a draft's citations to the evidence: each must name a source or clause that exists and is current.
func (e *Evidence) Cites(doc *document.Document, rules Rules, expected Expected) Audit {
	citations := e.withClauses(doc, rules)
	audit := Audit{Total: len(citations) + len(expected.Names)}
	wanted := make([]Citation, len(expected.Names))
	for i, name := range expected.Names {
		wanted[i] = e.resolveOne(name)
		if wanted[i].Source == nil && wanted[i].Clause == "" && name != "" && isDigit(name[0]) {
			wanted[i].Clause = name
		}
		if wanted[i].Source == nil {
			wanted[i].Source = e.clauseSource(wanted[i].Clause)
		}
	}
	var names []string
	for i := range citations {
		c := &citations[i]
		problem, unread := e.vet(c)
		if problem == "" && expected.Only && !slices.ContainsFunc(wanted, c.is) {
			problem = "is not the expected " + strings.Join(expected.Names, " or ")
		}
		if problem != "" {
			audit.add(doc, c.Span, record.Clip(c.Name, idLength)+" "+problem, unread)
		}
		if name := record.Clip(c.Name, idLength); len(names) < maxOperands && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, want := range wanted {
		if !slices.ContainsFunc(citations, func(c Citation) bool { return c.is(want) }) {
			audit.Findings = append(audit.Findings, record.Finding{Message: "expected a citation of " + want.Name + ", but it cites " + listed(names)})
		}
	}
	if audit.Total == 0 {
		audit = Audit{Total: 1, Findings: []record.Finding{{Message: "it cites nothing"}}}
	}
	return audit
}

func listed(names []string) string {
	if len(names) == 0 {
		return "nothing"
	}
	return strings.Join(names, ", ")
}

// is reports whether a citation is of what is wanted, or of a part of it.
func (c *Citation) is(want Citation) bool {
	inClause := want.Clause == "" || c.Clause == want.Clause || strings.HasPrefix(c.Clause, want.Clause+".") || strings.HasPrefix(c.Clause, want.Clause+"(")
	if want.Source == nil && want.Clause == "" {
		return document.Wording(c.Name) == document.Wording(want.Name)
	}
	byItsID := c.Source != nil && c.Source == want.Source && c.Clause == "" && c.Source.isClause(want.Clause)
	return byItsID || inClause && (want.Source == nil || want.Source == c.Source)
}

// withClauses lists a draft's citations, and the clauses that its prose refers to, other than its own sections.
func (e *Evidence) withClauses(doc *document.Document, rules Rules) []Citation {
	marked := slices.DeleteFunc(e.Citations(doc, rules), func(c Citation) bool { return c.Doubtful && c.Clause == "" && !looksCited(doc, c) })
	all := slices.Clone(marked)
	own := map[string]bool{}
	for _, section := range doc.Sections {
		own[section.Number] = true
	}
	for block, passage := range doc.Passages() {
		if block.Kind == document.Heading || len(rules.Citations) > 0 {
			continue
		}
		inside := citationsIn(marked, passage.Span)
		for _, c := range clausesIn(rules.Gaps.Blank(passage.Text)) {
			c.Span = doc.Within(passage, c.Start, c.End)
			if before := citationsIn(inside, document.Span{Start: passage.Start, End: c.End}); len(before) > 0 && before[len(before)-1].End > c.Start {
				continue
			}
			if next := citationsIn(inside, document.Span{Start: c.End, End: c.End + len(" of the ") + 1}); len(next) > 0 {
				if source := next[0].Source; source != nil && (source.hasClause(c.Clause) || strings.HasPrefix(doc.Text[c.End:], " of ")) {
					c.Source = source
				}
			}
			if c.Source != nil || !own[c.Clause] || !strings.HasPrefix(strings.ToLower(c.Name), "section") {
				all = append(all, c)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Citation) int { return a.Start - b.Start })
	return all
}

// looksCited tells "[handbook]" and "[Smith 2020]" from a link's text, "[sic]", a tick box and an amount in brackets.
func looksCited(doc *document.Document, c Citation) bool {
	name := strings.ToLower(c.Name)
	isLink := strings.HasPrefix(doc.Text[c.End:], "(") || strings.HasPrefix(name, "^")
	short := len(strings.Fields(name)) <= 4 && document.CountWords(name) > 0 && !strings.ContainsAny(name, "£$€%")
	return !isLink && short && !slices.Contains([]string{"sic", "x", "emphasis added", "redacted"}, name)
}

// vet says what is wrong with a citation, and names a source that could not be read if that leaves it in doubt.
// It gives a bare clause its source.
func (e *Evidence) vet(c *Citation) (problem string, unread *Source) {
	if c.Source == nil && c.Clause != "" && (c.Doubtful || clausesIn(c.Name) != nil && clausesIn(c.Name)[0].Start == 0) {
		if c.Source = e.clauseSource(c.Clause); c.Source == nil {
			if at := slices.IndexFunc(e.sources, (*Source).partlyUnread); at >= 0 {
				unread = e.sources[at]
			}
			return "is in none of the evidence", unread
		}
	}
	switch {
	case c.Source == nil:
		return "is not among the evidence", nil
	case c.Source.SupersededBy != "":
		return strings.TrimPrefix("is in "+c.Source.name()+", which ", "is in "+c.Name+", which ") + "is superseded by " + c.Source.SupersededBy, nil
	case c.Clause == "" || c.Source.hasClause(c.Clause):
		return "", nil
	case c.Source.partlyUnread():
		unread = c.Source
	}
	return "points to nothing: " + c.Source.name() + " has no clause " + c.Clause, unread
}

// clauseSource finds the source that has a clause: one named after it before others, and a current one before all.
func (e *Evidence) clauseSource(clause string) *Source {
	sources := e.clauses()[clause]
	if parent, _, nested := strings.Cut(clause, "("); nested {
		sources = slices.DeleteFunc(slices.Clone(e.clauses()[parent]), func(s *Source) bool { return !s.hasClause(clause) })
	}
	var found *Source
	for _, source := range sources {
		if found == nil || found.SupersededBy != "" && source.SupersededBy == "" {
			found = source
		}
	}
	return found
}

// indexClauses lists the sources that have each clause.
func (e *Evidence) indexClauses() map[string][]*Source {
	index := map[string][]*Source{}
	for _, source := range e.sources {
		if number := source.clauseNumber(); number != "" {
			index[number] = append(index[number], source)
		}
	}
	for _, source := range e.sources {
		if source.Document != nil {
			for clause := range clausesOf(source.Document) {
				index[clause] = append(index[clause], source)
			}
		}
	}
	return index
}

// clauseNumber returns the 4.2 of an id such as "policy-4.2".
func (s *Source) clauseNumber() string {
	if len(s.ID) > idLength {
		return ""
	}
	parts := strings.FieldsFunc(s.ID, func(r rune) bool { return strings.ContainsRune(" -_#§/:", r) })
	if len(parts) == 0 || !isDigit(parts[len(parts)-1][0]) {
		return ""
	}
	return strings.ToLower(parts[len(parts)-1])
}

func (s *Source) isClause(clause string) bool { return clause != "" && s.clauseNumber() == clause }

// hasClause accepts "12(3)" when the source has a clause 12 and a part marked (3).
func (s *Source) hasClause(clause string) bool {
	if s.isClause(clause) || s.Document == nil {
		return s.isClause(clause)
	}
	parent, parts, _ := strings.Cut(clause, "(")
	for part := range strings.SplitSeq(parts, "(") {
		if part != "" && !strings.Contains(s.Document.Text, "("+part) {
			return false
		}
	}
	return clausesOf(s.Document)[parent] || s.isClause(parent)
}

// clausesOf lists the numbers that open a document's headings, items, rows, lines and sentences, and the clauses that it
// refers to.
func clausesOf(doc *document.Document) map[string]bool {
	return document.Derived(doc, "clauses", func() map[string]bool {
		clauses := map[string]bool{}
		add := func(text string) {
			number, _, _ := strings.Cut(strings.TrimLeft(text, "*_[ \t"), " ")
			number, _, _ = strings.Cut(strings.ToLower(strings.TrimRight(number, ".):*]")), "(")
			for ; number != "" && isDigit(number[0]) && len(number) < idLength; number = number[:max(0, strings.LastIndexByte(number, '.'))] {
				clauses[number] = true
			}
		}
		for _, table := range doc.Tables {
			for row := range table.Rows {
				add(table.RowName(row))
			}
		}
		for block, passage := range doc.Passages() {
			add(block.Label)
			for _, reference := range clausesIn(passage.Text) {
				add(reference.Clause)
			}
			for line := range strings.Lines(passage.Text) {
				for _, sentence := range document.Sentences(line) {
					if block.Table == nil {
						add(line[sentence.Start:sentence.End])
					}
				}
			}
		}
		return clauses
	})
}
