package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"holdfast/internal/draft"
	"holdfast/internal/judge"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:     "claims",
		Summary:  "A judge traces each claim that has no figure to a quotation, which code confirms is in the evidence.",
		Example:  "claims",
		Shapes:   []any{claimsOptions{}},
		GradedBy: ByJudge,
		New:      newClaims,
	})
}

type claimsOptions struct {
	templated
	Passages int `json:"passages" doc:"How many of the nearest passages of evidence the judge sees for each claim. The default is 8."`
	judgeChoice
}

// The statuses of a claim.
const (
	claimTraced     = "traced"
	claimUntraced   = "untraced"
	claimOpinion    = "opinion"
	claimUnmeasured = "unmeasured"
)

// ClaimTrace is one claim in a claims verdict's Detail. Its Message is the judge's reason.
type ClaimTrace struct {
	record.Finding
	Status      string `json:"status"`
	By          string `json:"by"` // code, for a sentence that a source has word for word; otherwise judge
	Source      string `json:"source,omitzero"`
	SourcePlace string `json:"source_place,omitzero"`
	Quote       string `json:"quote,omitzero"`
}

type claimsCheck struct {
	env      *Env
	tracing  *role
	sorting  *role // for a sentence that shares no word with the evidence, which only an opinion may
	passages int
}

func newClaims(value spec.Node, env *Env) (Checker, error) {
	options := claimsOptions{Passages: 8}
	if err := value.Decode(&options); err != nil {
		return nil, err
	}
	if options.Passages < 1 {
		return nil, value.Get("passages").Errorf("the judge needs at least 1 passage")
	}
	opinion := judge.Choice{Name: claimOpinion, When: "the claim states no fact that any evidence could confirm", Unquoted: true}
	tracing, err := newRole(env, options.judgeChoice, "", judge.Question{
		Statement: "The evidence supports the claim.", Texts: []judge.Text{{Name: "evidence"}, {Name: "claim"}}, QuoteFrom: []string{"evidence"},
		Choices: []judge.Choice{
			{Name: "supported", When: "the evidence says all that the claim says"},
			{Name: "unsupported", When: "it says something else, or nothing about some part of it", Fails: true, Unquoted: true},
			opinion,
		},
	})
	if err != nil {
		return nil, err
	}
	sorting, err := newRole(env, options.judgeChoice, claimOpinion, judge.Question{
		Statement: "The claim is only an opinion, and needs no evidence.", Texts: []judge.Text{{Name: "claim"}},
		Choices: []judge.Choice{{Name: "fact", When: "the claim says that something is, was or will be so", Fails: true, Unquoted: true}, opinion},
	})
	if err != nil {
		return nil, err
	}
	return onDraft(env, options.Template, (&claimsCheck{env, tracing, sorting, options.Passages}).examine)
}

func (c *claimsCheck) examine(ctx context.Context, s *Subject, d draft.Draft) record.Verdict {
	grounds, names, unread := groundsOf(c.env, s)
	if len(s.Evidence()) == 0 {
		unread = append(unread, errNoEvidence.Error())
	}
	if len(grounds) == 0 {
		return undecided("%s", cmp.Or(append(unread, "the evidence is empty")...))
	}
	library, claims := draft.NewLibrary(grounds, d.Gaps), d.Claims()
	traces := make([]ClaimTrace, len(claims))
	open, shown := map[*role][]int{}, map[*role][][]judge.Text{}
	nearest := make([][]draft.Excerpt, len(claims))
	for i := range claims {
		claim := &claims[i]
		traces[i] = ClaimTrace{Finding: d.Finding(claim.Span(d.Document), ""), By: "judge"}
		if same, found := library.Verbatim(claim); found {
			traces[i].By = "code"
			traces[i].rest(same, names, same.Text)
			continue
		}
		var texts []judge.Text
		nearest[i] = library.Search(claim, c.passages)
		for _, excerpt := range nearest[i] {
			texts = append(texts, judge.Text{Name: "evidence", Body: excerpt.Text})
		}
		asked := c.tracing
		if len(texts) == 0 {
			asked = c.sorting
		}
		open[asked], shown[asked] = append(open[asked], i), append(shown[asked], append(texts, judge.Text{Name: "claim", Body: claim.Text}))
	}
	var verdict record.Verdict
	for _, asked := range []*role{c.tracing, c.sorting} {
		for n, said := range asked.askEach(ctx, s, &verdict, shown[asked]) {
			i := open[asked][n]
			if err := traces[i].settle(said, &claims[i], nearest[i], names); err != nil {
				traces[i].Status, traces[i].Message = claimUnmeasured, err.Error()
			} else if traces[i].Status == claimUntraced && len(unread) > 0 {
				traces[i].Status, traces[i].Message = claimUnmeasured, draft.Quoted(claims[i].Text)+" was not traced, but "+unread[0]
			}
		}
	}
	return claimsVerdict(verdict.Warning, traces)
}

func (t *ClaimTrace) rest(on draft.Excerpt, names []string, quote string) {
	t.Status, t.Source, t.SourcePlace, t.Quote = claimTraced, names[on.Source], on.Place, quote
}

func (t *ClaimTrace) settle(said ruling, claim *draft.Sentence, nearest []draft.Excerpt, names []string) error {
	if said.err != nil {
		return said.err
	}
	citation := said.Citations[0]
	switch t.Message = citation.Reason; {
	case said.Name == claimOpinion:
		t.Status = claimOpinion
	case said.Fails:
		if t.Status = claimUntraced; len(nearest) > 0 {
			t.Source, t.SourcePlace = names[nearest[0].Source], nearest[0].Place
		}
	case !claim.Bears(citation.Quote):
		return fmt.Errorf("the judge's quotation %s has no word of the claim %s", draft.Quoted(citation.Quote), draft.Quoted(claim.Text))
	default:
		t.rest(nearest[citation.Text], names, citation.Quote)
	}
	return nil
}

func claimsVerdict(warning string, traces []ClaimTrace) record.Verdict {
	counts := map[string]float64{claimTraced: 0, claimUntraced: 0, claimOpinion: 0}
	var findings []record.Finding
	var doubt error
	for _, trace := range traces {
		switch counts[trace.Status]++; trace.Status {
		case claimUnmeasured:
			doubt = cmp.Or(doubt, errors.New(trace.Message))
		case claimUntraced:
			finding := trace.Finding
			if finding.Message = "no evidence supports " + draft.Quoted(trace.Text); trace.Source != "" {
				finding.Message += "; the nearest is " + trace.Source + ", " + trace.SourcePlace
			}
			findings = append(findings, finding)
		}
	}
	verdict := faultless(findings, len(traces)-int(counts[claimUnmeasured]))
	if len(findings) == 0 {
		verdict.Reason = fmt.Sprintf("%.0f of %s traced", counts[claimTraced], record.Count(len(traces), "claim"))
		if counts[claimOpinion] > 0 {
			verdict.Reason += fmt.Sprintf(", and %.0f judged to be opinion", counts[claimOpinion])
		}
	}
	delete(counts, claimUnmeasured)
	verdict.Total, verdict.Warning, verdict.Metrics = len(traces), warning, counts
	verdict.Detail = record.ValueOf(map[string]any{"claims": traces})
	return conclude(verdict, len(findings) > 0, doubt)
}
