package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/retrieval"
	"holdfast/internal/spec"
)

func init() {
	registerSection(spec.Key{
		Name:    "corpus",
		Summary: "The knowledge base's items, each with an id and optionally a kind, name, text and links; or the files that list them.",
		Shapes:  []any{"", []any{}, map[string]any{}},
	})
}

const corpusKey = "corpus "

var corpusColumns = []string{"id", "kind", "name", "title", "aliases", "text", "description", "links"}

// corpusOf reads a check's own listing, or else the suite's. It is nil when there is neither.
func corpusOf(env *Env, own spec.Node) (*retrieval.Corpus, error) {
	section := own
	if !own.Present() {
		section = env.Sections["corpus"]
	}
	if !section.Present() {
		return nil, nil
	}
	return Shared(env, corpusKey+string(section.Value), func() (*retrieval.Corpus, error) {
		entries, err := listing(env, section, corpusColumns)
		if err != nil {
			return nil, err
		}
		if len(entries) == 0 {
			return nil, section.Errorf("corpus lists no items")
		}
		corpus := &retrieval.Corpus{}
		spelling := map[string]string{}
		for _, entry := range entries {
			item := corpusItem(entry)
			kind := retrieval.KindKey(item.Kind)
			spelling[kind] = cmp.Or(spelling[kind], item.Kind)
			if item.Kind = spelling[kind]; item.ID == "" {
				return nil, entry.Errorf("each item of the corpus needs an `id`")
			} else if !corpus.Add(item) {
				return nil, entry.Errorf("the corpus lists %q twice", item.ID)
			}
		}
		return corpus, nil
	})
}

// CorpusLint lists the missing links of the suite's corpus, and of any that a check built in env has of its own.
func CorpusLint(env *Env) (missing []retrieval.MissingLink, err error) {
	if _, err := corpusOf(env, spec.Node{}); err != nil {
		return nil, err
	}
	var keys []string
	for key := range env.shared.Range {
		if strings.HasPrefix(key.(string), corpusKey) {
			keys = append(keys, key.(string))
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		corpus, err := corpusOf(env, spec.Node{Value: record.Value(strings.TrimPrefix(key, corpusKey))})
		if err != nil {
			return nil, err
		}
		missing = append(missing, corpus.MissingLinks()...)
	}
	return missing, nil
}

// corpusItem ignores keys of the knowledge base's own.
func corpusItem(entry spec.Node) retrieval.Item {
	item := retrieval.Item{Origin: entry.Origin}
	for _, member := range entry.Members() {
		if !member.Present() {
			continue
		}
		switch text := strings.TrimSpace(member.Value.Text()); member.Key {
		case "id":
			item.ID = text
		case "kind":
			item.Kind = text
		case "text", "description":
			item.Text = strings.TrimSpace(item.Text + "\n" + text)
		case "name", "title":
			item.Names = append(item.Names, text)
		case "aliases":
			item.Names = append(item.Names, namesIn(member.Node)...)
		case "links":
			item.Links = namesIn(member.Node)
		}
	}
	return item
}

// namesIn reads a list of names, a cell that holds one, or lists under headings such as {skills: [go]}.
func namesIn(node spec.Node) (names []string) {
	switch node.Value = structured(node.Value); {
	case node.Value.IsList():
		for _, item := range node.Items() {
			if item.Value.IsObject() {
				item.Value = cmp.Or(item.Get("id").Value, item.Get("to").Value, item.Get("name").Value)
			}
			names = append(names, item.Value.Text())
		}
	case node.Value.IsObject():
		for _, member := range node.Members() {
			names = append(names, namesIn(member.Node)...)
		}
	case node.Present():
		for name := range strings.FieldsFuncSeq(node.Value.Text(), func(r rune) bool { return strings.ContainsRune(",;|\n", r) }) {
			names = append(names, strings.Trim(name, ` '"[]`))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// offeredItems is the sample's evidence, with what the corpus adds to it. An item that could not be read has no Text.
func offeredItems(env *Env, corpus *retrieval.Corpus, s *Subject) []retrieval.Item {
	evidence := splitIDs(corpus, s)
	items := make([]retrieval.Item, len(evidence))
	for i, given := range evidence {
		item, listed := corpus.Get(given.ID)
		item.ID, item.Kind = given.ID, cmp.Or(given.Kind, item.Kind)
		if given.File != nil {
			if read := sourcesOf(env, s)[i]; read.Err == nil {
				item.Text = read.Document.Text
			}
		} else if given.Text != "" && (given.Text != given.ID || !listed) {
			item.Text = given.Text
		}
		items[i] = item
	}
	return items
}

// splitIDs is the sample's evidence, with a lone text such as "a, b" as the list that a spreadsheet's cell means by it.
// The case or the corpus must know one of the pieces as an id, and not the whole.
func splitIDs(corpus *retrieval.Corpus, s *Subject) []record.Evidence {
	evidence := s.Evidence()
	if len(evidence) != 1 || evidence[0].ID != evidence[0].Text {
		return evidence
	}
	relevant := namesIn(spec.Node{Value: s.Case.Relevant})
	if graded := (spec.Node{Value: s.Case.Relevant}).Members(); graded != nil {
		relevant = nil
		for _, member := range graded {
			relevant = append(relevant, member.Key)
		}
	}
	isID := func(id string) bool { return corpus != nil && !corpus.Lacks(id) || slices.Contains(relevant, id) }
	ids := namesIn(spec.Node{Value: record.String(evidence[0].ID)})
	if isID(evidence[0].ID) || !slices.ContainsFunc(ids, isID) {
		return evidence
	}
	split := make([]record.Evidence, len(ids))
	for i, id := range ids {
		split[i] = record.Evidence{ID: id, Text: id}
	}
	return split
}

// usedItems tells which items the delivered answer drew on.
func usedItems(env *Env, corpus *retrieval.Corpus, s *Subject) ([]bool, error) {
	return Memo(s, fmt.Sprintf("used %p %s", corpus, s.at), func() ([]bool, error) {
		answer, err := answerText(env, s)
		return retrieval.Used(readable(s.Case.Input), answer, offeredItems(env, corpus, s)), err
	})
}

// answerText is the delivered file's text, or else the value's.
func answerText(env *Env, s *Subject) (string, error) {
	if s.Sample.File == nil || s.Picked {
		return readable(s.Value), nil
	}
	delivered, err := documentOf(env, s)
	if err != nil {
		return "", err
	}
	return delivered.Text, nil
}

const noEvidence = "there is no evidence: have the target report it, and say where with `fields: {evidence: $.sources}`"

func findingAt(text string, start, end int, message string) record.Finding {
	from := len([]rune(text[:start]))
	return record.Finding{Message: message, Text: text[start:end], Start: from, End: from + len([]rune(text[start:end]))}
}
