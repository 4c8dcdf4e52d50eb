package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/retrieval"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:         "retrieval",
		Summary:      "The evidence has one of the case's relevant ids near its top. A run reports recall, nDCG, MRR and MAP, and blames a layer for each failure.",
		Example:      "retrieval: {k: [5, 10], top: {project: 3}}",
		Shapes:       []any{retrievalOptions{}},
		UsesExpected: true,
		New:          newRetrieval,
	})
}

type retrievalOptions struct {
	K        []int                 `json:"k" doc:"The cut-offs to report. The default is 5 and 10."`
	Top      spec.Node             `json:"top" doc:"A relevant item must be this high; or, for each kind, one of that kind must. The default is the largest k."`
	Kind     string                `json:"kind" doc:"The kind of item that must be as high as top."`
	Min      map[string]spec.Share `json:"min" doc:"The least that passes for each metric, such as {recall@5: 0.8}."`
	MinGrade float64               `json:"min_grade" doc:"The lowest grade that is relevant. The default is any above 0."`
	Corpus   spec.Node             `json:"corpus" doc:"In place of the suite's corpus."`
}

type retrievalCheck struct {
	retrievalOptions
	top    map[string]int // by kind
	corpus *retrieval.Corpus
	env    *Env
}

func newRetrieval(value spec.Node, env *Env) (_ Checker, err error) {
	c := &retrievalCheck{env: env}
	value = respell(value, "relevance_level", "min_grade", "thresholds", "min", "within", "top", "max_rank", "top")
	if err := decodeEither(value, &c.retrievalOptions, &c.K); err != nil {
		return nil, err
	}
	if len(c.K) == 0 {
		c.K = []int{5, 10}
	}
	if slices.Min(c.K) < 1 {
		return nil, value.Get("k").Errorf("k counts from 1")
	}
	for _, member := range value.Get("min").Members() {
		if err := c.report(member.Key); err != nil {
			return nil, member.Errorf("%v", err)
		}
	}
	slices.Sort(c.K)
	c.K = slices.Compact(c.K)
	if err := c.readTop(); err != nil {
		return nil, err
	}
	c.corpus, err = corpusOf(env, c.Corpus)
	return c, err
}

// report makes sure that a metric with a threshold is one that is computed.
func (c *retrievalCheck) report(metric string) error {
	name, cutoff, _ := strings.Cut(metric, "@")
	if k, err := strconv.Atoi(cutoff); err == nil && k > 0 && cutoff == strconv.Itoa(k) && slices.Contains(retrieval.AtCutoff, name) {
		c.K = append(c.K, k)
	} else if metric != "mrr" && metric != "map" && metric != "ndcg" {
		return fmt.Errorf("min takes mrr, map, ndcg, or one of %s with a cut-off, such as recall@5; not %q", strings.Join(retrieval.AtCutoff, ", "), metric)
	}
	return nil
}

func (c *retrievalCheck) readTop() error {
	top := slices.Max(c.K)
	if err := decodeEither(c.Top, &c.top, &top); err != nil {
		return err
	}
	if len(c.top) > 0 && c.Kind != retrieval.AnyKind {
		return c.Top.Errorf("top needs one number when kind is given")
	} else if len(c.top) == 0 && (c.Top.Present() || len(c.Min) == 0 || c.Kind != retrieval.AnyKind) {
		c.top = map[string]int{c.Kind: top}
	}
	for _, place := range c.top {
		if place < 1 {
			return c.Top.Errorf("top counts from 1")
		}
	}
	return nil
}

// judgementsOf reads ids, a mapping of ids to grades, or items with an id, a grade and a kind.
func (c *retrievalCheck) judgementsOf(cs *record.Case) (judged retrieval.Judgements, kinds map[string]string, err error) {
	judged, kinds = retrieval.Judgements{Grades: map[string]float64{}, Least: c.MinGrade}, map[string]string{}
	relevant := spec.Node{Value: cs.Relevant}
	if _, anyKind := c.top[retrieval.AnyKind]; !relevant.Present() && (anyKind || len(c.Min) > 0) {
		return judged, nil, errors.New("retrieval needs the ids that should be found: give the case `relevant`")
	}
	graded := relevant.Members()
	if !relevant.Value.IsObject() {
		for _, item := range relevant.Items() {
			id, grade := item.Value, record.Value("1")
			if id.IsObject() {
				id, grade = item.Get("id").Value, cmp.Or(item.Get("grade").Value, item.Get("relevance").Value, item.Get("score").Value, grade)
				kinds[id.Text()] = item.Get("kind").Value.Text()
			}
			if id.IsNull() || id.IsList() {
				return judged, nil, fmt.Errorf("relevant needs ids, or items with an `id` and a `grade`, not %s", shown(item.Value))
			}
			graded = append(graded, spec.Member{Key: id.Text(), Node: spec.Node{Value: grade}})
		}
	}
	for _, member := range graded {
		grade, isNumber := member.Value.Parsed().Float()
		if !isNumber {
			return judged, nil, fmt.Errorf("relevant needs a number as the grade of %q, not %s", member.Key, shown(member.Value))
		}
		listed, _ := c.corpus.Get(member.Key)
		judged.Grades[member.Key], kinds[member.Key] = grade, cmp.Or(kinds[member.Key], listed.Kind)
	}
	return judged, kinds, nil
}

func (c *retrievalCheck) ValidateCase(cs *record.Case) error {
	_, _, err := c.judgementsOf(cs)
	return err
}

func (c *retrievalCheck) Check(_ context.Context, s *Subject) record.Verdict {
	judged, kinds, err := c.judgementsOf(s.Case)
	if err != nil {
		return undecided("%v", err)
	} else if s.Evidence() == nil {
		return undecided(noEvidence)
	}
	offered := offeredItems(c.env, c.corpus, s)
	ranking := make([]string, len(offered))
	named := slices.Sorted(maps.Keys(c.top))
	for id, kind := range kinds {
		kinds[id] = retrieval.Respell(kind, named)
	}
	for i, item := range offered {
		ranking[i], offered[i].Kind = item.ID, retrieval.Respell(cmp.Or(item.Kind, kinds[item.ID]), named)
	}
	if s.Case.Relevant.IsNull() {
		return c.decide(firstOfEachKind(offered, func(string) bool { return true }), nil, len(offered), "")
	}
	ranks := firstOfEachKind(offered, judged.Relevant)
	metrics := c.measure(judged, kinds, ranking, ranks)
	verdict := undecided("no item is relevant to this case: to leave such cases out, add `when: len(relevant) > 0`")
	if needed := judged.Needed(); len(needed) > 0 {
		verdict = c.decide(ranks, metrics, len(offered), "relevant ")
		blame := c.pathOf(s, offered, ranking).Blame(needed)
		if lost := blame.Layer != retrieval.NotUsed && blame.Layer != retrieval.Answer; verdict.Status == record.Fail && lost {
			verdict.Reason += " (" + record.Clip(blame.String(), shownLength) + ")"
		} else if verdict.Status == record.Fail {
			blame.Layer = retrieval.RankedLow // it is there, but the ranking as a whole fell short
		} else if blame.Layer != retrieval.Answer {
			verdict.Reason = record.Clip(blame.String(), shownLength)
		}
		verdict.Facts = record.ValueOf(blame)
	}
	verdict.Metrics = metrics
	return verdict
}

func firstOfEachKind(offered []retrieval.Item, counts func(id string) bool) map[string]int {
	ranks := map[string]int{}
	for i, item := range slices.Backward(offered) {
		if counts(item.ID) {
			ranks[retrieval.AnyKind], ranks[item.Kind] = i+1, i+1
		}
	}
	return ranks
}

// measure scores a kind only where the corpus or the case gives it: the evidence shows no kind of what was missed.
func (c *retrievalCheck) measure(judged retrieval.Judgements, kinds map[string]string, ranking []string, ranks map[string]int) map[string]float64 {
	metrics := judged.Measure(ranking, c.K)
	for _, kind := range slices.Compact(slices.Sorted(maps.Values(kinds))) {
		if kind == retrieval.AnyKind {
			continue
		}
		if ofKind := judged.Only(func(id string) bool { return kinds[id] == kind }); ofKind.Count() > 0 {
			for name, value := range ofKind.Measure(ranking, c.K) {
				metrics[kind+"."+name] = value
			}
		}
	}
	for kind, rank := range ranks {
		if kind != retrieval.AnyKind {
			metrics[kind+"."+retrieval.FirstRank] = float64(rank)
		}
	}
	return metrics
}

func (c *retrievalCheck) decide(ranks map[string]int, metrics map[string]float64, retrieved int, adjective string) record.Verdict {
	const rounding = 1e-9
	var verdicts []record.Verdict
	for _, kind := range slices.Sorted(maps.Keys(c.top)) {
		actual := "the first at " + strconv.Itoa(ranks[kind])
		if ranks[kind] == 0 {
			actual = "none among " + strconv.Itoa(retrieved)
		}
		expected := fmt.Sprintf("one %s%s in the top %d", adjective, cmp.Or(kind, "item"), c.top[kind])
		verdicts = append(verdicts, compared(ranks[kind] > 0 && ranks[kind] <= c.top[kind], expected, actual))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Min)) {
		least := float64(c.Min[name])
		verdicts = append(verdicts, compared(metrics[name]+rounding >= least, fmt.Sprintf("%s of at least %.4g", name, least), fmt.Sprintf("%.4g", metrics[name])))
	}
	verdict := verdicts[max(0, slices.IndexFunc(verdicts, func(v record.Verdict) bool { return v.Status == record.Fail }))]
	verdict.Seen, verdict.Total = max(retrieved, 1), max(retrieved, 1)
	return verdict
}

func (c *retrievalCheck) pathOf(s *Subject, offered []retrieval.Item, ranking []string) retrieval.Path {
	return retrieval.Path{
		Corpus: c.corpus, Ranking: ranking,
		Cutoff: func(id string) int {
			return cmp.Or(c.top[offered[slices.Index(ranking, id)].Kind], c.top[retrieval.AnyKind], slices.Max(c.K))
		},
		Used: func(id string) bool {
			used, _ := usedItems(c.env, c.corpus, s) // a file that cannot be read used nothing
			for i := range ranking {
				if ranking[i] == id && used[i] {
					return true
				}
			}
			return false
		},
	}
}

func (c *retrievalCheck) Pool(observations []record.Observation) record.Pool {
	return retrieval.NewBlamePool(observations, c.K, c.corpus != nil)
}
