package check

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/retrieval"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "acronyms",
		Summary: "Every acronym that the answer spells out is spelt out that way in the evidence.",
		Example: "acronyms: {allow: [application programming interface]}",
		Shapes:  []any{acronymsOptions{}},
		New:     newAcronyms,
	})
}

type acronymsOptions struct {
	Allow []string `json:"allow" doc:"Expansions that need no evidence."`
}

type acronymsCheck struct {
	allowed []func() string // as gists
	corpus  *retrieval.Corpus
	env     *Env
}

func newAcronyms(value spec.Node, env *Env) (_ Checker, err error) {
	var options acronymsOptions
	if err := decodeSwitch(value, &options); err != nil {
		return nil, err
	}
	c := &acronymsCheck{env: env}
	for _, phrase := range options.Allow {
		c.allowed = append(c.allowed, sync.OnceValue(func() string { return retrieval.Gist(phrase) }))
	}
	c.corpus, err = corpusOf(env, spec.Node{})
	return c, err
}

func (c *acronymsCheck) Check(_ context.Context, s *Subject) record.Verdict {
	if s.Evidence() == nil {
		return undecided(noEvidence)
	}
	answer, err := answerText(c.env, s)
	if err != nil {
		return undecided("%v", err)
	}
	expansions := retrieval.Expansions(answer)
	verdict := record.Verdict{Status: record.Pass, Seen: len(expansions), Total: len(expansions), Expected: "only expansions that the evidence gives"}
	if len(expansions) == 0 {
		return verdict
	}
	offered, gists := offeredItems(c.env, c.corpus, s), slices.Clone(c.allowed)
	for _, item := range offered {
		gists = append(gists, sync.OnceValue(func() string { return retrieval.Gist(strings.Join(item.Names, "\n") + "\n" + item.Text) }))
	}
	unread := slices.IndexFunc(offered, func(item retrieval.Item) bool { return item.Text == "" })
	for _, expansion := range expansions {
		phrase := retrieval.Gist(expansion.Phrase)
		switch {
		case slices.ContainsFunc(gists, func(gist func() string) bool { return strings.Contains(gist(), phrase) }):
		case unread >= 0:
			verdict.Seen, verdict.Reason = verdict.Seen-1, hidden(offered[unread])
		default:
			message := fmt.Sprintf("%s is spelt out as %q, %s", expansion.Acronym, expansion.Phrase, whatEvidenceSays(expansion.Acronym, offered))
			verdict.Status, verdict.Findings = record.Fail, append(verdict.Findings, findingAt(answer, expansion.Start, expansion.End, message))
		}
	}
	return verdict
}

func whatEvidenceSays(acronym string, offered []retrieval.Item) string {
	for _, item := range offered {
		if !strings.Contains(item.Text, acronym) {
			continue
		}
		for _, given := range retrieval.Expansions(item.Text) {
			if given.Acronym == acronym {
				return fmt.Sprintf("but the evidence says %q", given.Phrase)
			}
		}
	}
	return "which the evidence does not give"
}
