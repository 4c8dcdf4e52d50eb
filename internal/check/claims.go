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
		Summary:  "A judge traces each claim that is more than a figure to a quotation, which code confirms is in the evidence.",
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

	ground int    // the source that it was traced to
	fault  string // the finding, when it was not
}

type claimsCheck struct {
	env      *Env
	tracing  *role
	sorting  *role // for a sentence that shares no word with the evidence, which only an opinion may
	passages int
	citing   tracing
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
	citing, err := newTracing(env, figuresOptions{})
	if err != nil {
		return nil, err
	}
	return onDraft(env, options.Template, (&claimsCheck{env, tracing, sorting, options.Passages, citing}).examine)
}

func (c *claimsCheck) examine(ctx context.Context, s *Subject, d draft.Draft) record.Verdict {
	grounds, names, unread := groundsOf(c.env, s)
	if len(s.Evidence()) == 0 {
		unread = append(unread, errNoEvidence.Error())
	}
	if len(grounds) == 0 {
		return undecided("%s", cmp.Or(append(unread, "the evidence is empty")...))
	}
	in := &claimInquiry{claimsCheck: c, subject: s, scope: scopeOf(c.citing, s, d.Document), library: draft.NewLibrary(grounds, d.Gaps), names: names}
	in.claims = d.Claims(c.citing.trace(s, d.Document).Footings(), in.scope.citations)
	in.traces = make([]ClaimTrace, len(in.claims))
	var all, outdated []int
	for i := range in.claims {
		all = append(all, i)
	}
	in.trace(ctx, all, false)
	faults := map[int]string{}
	for i, trace := range in.traces {
		if trace.Status != claimTraced || in.claims[i].Recalls() {
			continue
		}
		if by := in.scope.replaced[grounds[trace.ground]]; by != "" {
			outdated, faults[i] = append(outdated, i), fmt.Sprintf("%s rests only on %s, which %s supersedes", draft.Quoted(trace.Text), trace.Source, by)
		}
	}
	in.trace(ctx, outdated, true)
	for i := range in.traces {
		trace := &in.traces[i]
		if trace.Status == claimUntraced && len(unread) > 0 {
			trace.Status, trace.Message = claimUnmeasured, draft.Quoted(trace.Text)+" was not traced, but "+unread[0]
		} else if trace.Status == claimUntraced {
			trace.fault = cmp.Or(faults[i], in.unsupported(i))
		}
	}
	return claimsVerdict(in.verdict.Warning, in.traces)
}

// claimInquiry is the tracing of one draft's claims.
type claimInquiry struct {
	*claimsCheck
	subject *Subject
	scope   claimScope
	library *draft.Library
	names   []string
	claims  []draft.Claim
	traces  []ClaimTrace
	verdict record.Verdict
}

// trace looks for some of the claims in the sources that may support them.
func (in *claimInquiry) trace(ctx context.Context, which []int, onlyCurrent bool) {
	open, shown := map[*role][]int{}, map[*role][][]judge.Text{}
	nearest := map[int][]draft.Excerpt{}
	for _, i := range which {
		claim, doc := &in.claims[i].Sentence, in.scope.draft
		in.traces[i] = ClaimTrace{Finding: doc.Finding(claim.Span(doc), ""), By: "judge"}
		library := in.library.Only(in.scope.admits(claim, onlyCurrent))
		if same, found := library.Verbatim(claim); found {
			in.traces[i].By = "code"
			in.traces[i].rest(same, in.names, same.Text)
			continue
		}
		var texts []judge.Text
		nearest[i] = library.Search(&in.claims[i], in.passages)
		for _, excerpt := range nearest[i] {
			texts = append(texts, judge.Text{Name: "evidence", Body: excerpt.Text})
		}
		asked := in.tracing
		if len(texts) == 0 && onlyCurrent {
			in.traces[i].By, in.traces[i].Status = "code", claimUntraced
			continue
		} else if len(texts) == 0 {
			asked = in.sorting
		}
		open[asked], shown[asked] = append(open[asked], i), append(shown[asked], append(texts, judge.Text{Name: "claim", Body: claim.Text}))
	}
	for _, asked := range []*role{in.tracing, in.sorting} {
		for n, said := range asked.askEach(ctx, in.subject, &in.verdict, shown[asked]) {
			i := open[asked][n]
			if err := in.traces[i].settle(said, &in.claims[i].Sentence, nearest[i], in.names); err != nil {
				in.traces[i].Status, in.traces[i].Message = claimUnmeasured, err.Error()
			}
		}
	}
}

func (in *claimInquiry) unsupported(i int) string {
	trace := &in.traces[i]
	fault := "no evidence supports " + draft.Quoted(trace.Text)
	if len(in.scope.cited(&in.claims[i].Sentence)) > 0 {
		fault = "the evidence that it cites does not support " + draft.Quoted(trace.Text)
		if same, found := in.library.Verbatim(&in.claims[i].Sentence); found {
			return fault + "; it is in " + in.names[same.Source]
		}
	}
	if trace.Source != "" {
		fault += "; the nearest is " + trace.Source + ", " + trace.SourcePlace
	}
	return fault
}

func (t *ClaimTrace) rest(on draft.Excerpt, names []string, quote string) {
	t.Status, t.Source, t.SourcePlace, t.Quote = claimTraced, names[on.Source], on.Place, quote
	t.ground = on.Source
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
			finding.Message = trace.fault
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
