package check

import (
	"context"
	"slices"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/draft"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "terms",
		Summary: "The document uses the reader's vocabulary, no banned term, and one name for the organisation.",
		Example: "terms: {use: {customer: [consumer]}, banned: [world-class], organisation: [Harwick Networks, HN]}",
		Shapes:  []any{"", termsOptions{}},
		New:     newTerms,
	})
}

type termsOptions struct {
	Use          spec.Node `json:"use" doc:"Each of the reader's terms, with the words that it replaces; or a list of terms that must appear."`
	Prefer       spec.Node `json:"prefer" doc:"Another name for use."`
	Required     []string  `json:"required" doc:"Terms that must appear."`
	Banned       []string  `json:"banned" doc:"Terms that must not appear."`
	Organisation []string  `json:"organisation" doc:"The organisation's one name, followed by any others that it goes by and that must not appear."`
	Organization []string  `json:"organization" doc:"Another spelling of organisation."`
}

func newTerms(value spec.Node, env *Env) (Checker, error) {
	if name := value.Value.Text(); value.Value.IsString() {
		content, err := env.Files.Read(name)
		if err != nil {
			return nil, value.Errorf("terms takes keys such as banned, or the name of a YAML file of them: %v", err)
		}
		if value, err = spec.Parse(suitePath(env, name), content); err != nil {
			return nil, err
		}
	}
	var options termsOptions
	if err := value.Decode(&options); err != nil {
		return nil, err
	}
	terms, err := options.terms()
	if err != nil {
		return nil, err
	}
	if len(terms) == 0 {
		return nil, value.Errorf("terms needs use, required, banned or organisation, such as `terms: {banned: [world-class]}`")
	}
	if blank := slices.IndexFunc(terms, func(term draft.Term) bool { return document.CountWords(term.Text) == 0 }); blank >= 0 {
		return nil, value.Errorf("the term %q has no letter or digit: use `regex` for it", terms[blank].Text)
	}
	vocabulary := draft.NewVocabulary(terms)
	return onDraft(env, spec.Node{}, func(_ context.Context, _ *Subject, d draft.Draft) record.Verdict {
		findings, used := d.Terms(vocabulary)
		for _, term := range options.Required {
			if !used(term) && d.Unseen() == 0 {
				findings = append(findings, record.Finding{Message: "the term " + draft.Quoted(term) + " is never used"})
			}
		}
		return faultless(findings, len(terms))
	})
}

func (o *termsOptions) terms() (terms []draft.Term, err error) {
	add := func(fault string, texts ...string) {
		for _, text := range texts {
			terms = append(terms, draft.Term{Text: text, Fault: fault})
		}
	}
	add("is a banned term", o.Banned...)
	for _, vocabulary := range []spec.Node{o.Use, o.Prefer} {
		var listed []string
		if !vocabulary.Value.IsObject() {
			if err := vocabulary.Decode(&listed); err != nil {
				return nil, err
			}
			o.Required = append(o.Required, listed...)
		}
		for _, term := range vocabulary.Members() {
			var replaced []string
			if err := term.Decode(&replaced); err != nil {
				return nil, err
			}
			add("", term.Key)
			add("is not the reader's term: use "+draft.Quoted(term.Key), replaced...)
		}
	}
	add("", o.Required...)
	if names := slices.Concat(o.Organisation, o.Organization); len(names) > 0 {
		add("", names[0])
		add("is another name for the organisation: use "+draft.Quoted(names[0])+" throughout", append(names[1:], shortenings(names[0])...)...)
	}
	return terms, nil
}

// shortenings are the other names that any name of several words has: run together, and its initials.
func shortenings(name string) []string {
	const leastInitials = 3 // two capitals mean too many other things
	words := strings.Fields(name)
	if len(words) < 2 {
		return nil
	}
	short, initials := []string{strings.Join(words, "")}, ""
	for _, word := range words {
		if word[0] >= 'A' && word[0] <= 'Z' {
			initials += word[:1]
		}
	}
	if len(initials) >= leastInitials {
		short = append(short, initials)
	}
	return short
}
