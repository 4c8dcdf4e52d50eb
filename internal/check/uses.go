package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/retrieval"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "uses",
		Summary: "The answer draws on the evidence, or on some kinds of it and not others. A run reports what was offered beside what was used.",
		Example: "uses: {require: project, forbid: certification}",
		Shapes:  []any{"", []string{}, usesOptions{}},
		New:     newUses,
	})
}

type usesOptions struct {
	Require []string `json:"require" doc:"The answer must draw on an item of each of these kinds."`
	Forbid  []string `json:"forbid" doc:"It must draw on no item of these kinds."`
}

type usesCheck struct {
	usesOptions
	corpus *retrieval.Corpus
	env    *Env
}

func newUses(value spec.Node, env *Env) (_ Checker, err error) {
	c := &usesCheck{env: env}
	if err := decodeEither(respell(value, "kind", "require"), &c.usesOptions, &c.Require); err != nil {
		return nil, err
	}
	if both := slices.IndexFunc(c.Require, func(kind string) bool { return slices.Contains(c.Forbid, kind) }); both >= 0 {
		return nil, value.Errorf("%q is both required and forbidden, so nothing could pass", c.Require[both])
	}
	if len(c.Require)+len(c.Forbid) == 0 {
		c.Require = []string{retrieval.AnyKind}
	}
	if c.corpus, err = corpusOf(env, spec.Node{}); err != nil {
		return nil, err
	}
	for _, kind := range c.Forbid {
		if known := c.corpus.Kinds(); known != nil && !slices.Contains(known, retrieval.Respell(kind, known)) {
			return nil, value.Get("forbid").Errorf("the corpus has no kind %q, so this could never fail: %s", kind, spec.Suggest(kind, known))
		}
	}
	return c, nil
}

func (c *usesCheck) Check(_ context.Context, s *Subject) record.Verdict {
	if s.Evidence() == nil {
		return undecided(noEvidence)
	}
	offered := offeredItems(c.env, c.corpus, s)
	used, err := usedItems(c.env, c.corpus, s)
	if err != nil {
		return undecided("%v", err)
	}
	named := slices.Concat(c.Require, c.Forbid)
	for i := range offered {
		offered[i].Kind = retrieval.Respell(offered[i].Kind, named)
	}
	usage := retrieval.UsageOf(offered, used)
	verdict := record.Verdict{Status: record.Pass, Seen: len(offered), Total: len(offered), Expected: c.expected(), Facts: record.ValueOf(usage)}
	var drawnOn []string
	for i, item := range offered {
		if used[i] {
			drawnOn = append(drawnOn, item.ID)
		}
		if used[i] && slices.Contains(c.Forbid, item.Kind) {
			message := fmt.Sprintf("the answer draws on the %s %s, and must not", item.Kind, record.Clip(item.ID, 60))
			verdict.Findings = append(verdict.Findings, record.Finding{Message: message})
		} else if slices.ContainsFunc(c.Forbid, func(kind string) bool { return mayHide(item, used[i], kind) }) {
			verdict.Seen, verdict.Reason = verdict.Seen-1, hidden(item)
		}
	}
	verdict.Actual, verdict.Detail = cmp.Or(record.Clip(strings.Join(drawnOn, ", "), shownLength), "none"), record.ValueOf(map[string]any{"used": drawnOn})
	for _, kind := range c.Require {
		if usage[kind].Used == 0 {
			requireKind(&verdict, kind, offered, used, usage[kind].Offered)
		}
	}
	if len(verdict.Findings) > 0 {
		verdict.Status, verdict.Reason = record.Fail, ""
	}
	return verdict
}

// requireKind records that no item of a kind was seen to be used.
func requireKind(verdict *record.Verdict, kind string, offered []retrieval.Item, used []bool, ofKind int) {
	for i, item := range offered {
		if mayHide(item, used[i], kind) {
			verdict.Status, verdict.Seen, verdict.Reason = record.Unmeasured, min(verdict.Seen, len(offered)-1), hidden(item)
			return
		}
	}
	noun := cmp.Or(kind, "item")
	message := fmt.Sprintf("the answer draws on no %s, and retrieval offered none", noun)
	if ofKind > 0 {
		message = fmt.Sprintf("the answer draws on no %s, though retrieval offered %d", noun, ofKind)
	}
	verdict.Findings = append(verdict.Findings, record.Finding{Message: message})
}

// mayHide reports whether an item could be a use of a kind without showing it, for want of its text or its kind.
func mayHide(item retrieval.Item, used bool, kind string) bool {
	if used {
		return item.Kind == "" && kind != retrieval.AnyKind
	}
	return item.Text == "" && (item.Kind == "" || item.Kind == kind || kind == retrieval.AnyKind)
}

func hidden(item retrieval.Item) string {
	lacks := "kind"
	if item.Text == "" {
		lacks = "text"
	}
	return fmt.Sprintf("%s has no %s: give it one in the evidence or the `corpus`", record.Clip(item.ID, 60), lacks)
}

func (c *usesCheck) expected() string {
	words := "use of " + cmp.Or(strings.Join(c.Require, " and "), "the evidence")
	switch {
	case len(c.Require) == 0:
		return "no use of " + strings.Join(c.Forbid, " or ")
	case len(c.Forbid) > 0:
		words += ", and none of " + strings.Join(c.Forbid, " or ")
	}
	return words
}

func (c *usesCheck) Pool(observations []record.Observation) record.Pool {
	return retrieval.NewUsagePool(observations, slices.Concat(c.Require, c.Forbid))
}
