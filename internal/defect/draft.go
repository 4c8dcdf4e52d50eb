package defect

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/record"
)

// Comment is one remark by a reviewer. Only Text is needed.
type Comment struct {
	Text     string
	About    string // the words that it was made on
	Category string
	Severity string
}

// Proposal is an entry for a key, drawn from comments that say much the same.
type Proposal struct {
	Name        string   `json:"name"`
	Severity    string   `json:"severity"`
	Description string   `json:"description"`
	Is          []string `json:"is"`
	Comments    int      `json:"comments"`
}

const (
	alike           = 0.25 // the cosine at which a comment joins a group
	mostGroups      = 20   // that one word can lead to; a word in more tells little, and following it would take quadratic time
	examplesKept    = 3
	defaultSeverity = "major"
)

var commonWords = strings.Fields(`a about again all an and any are as at be been but by can could do does for from has have here how i if in is it
	its just more need needs no not of on or our please should so than that the their there these they this to too us was we were what when where
	which who why will with would you your`)

// terms is a text's stems with their weights.
type terms map[string]float64

type group struct {
	place    int // among the groups
	category string
	members  []int
	sum      terms
	square   float64 // of sum's length
}

// Draft groups comments by their category, or else by the words that they share, and proposes an entry for each group.
func Draft(comments []Comment) []Proposal {
	vectors, spelling := weigh(comments)
	var groups []*group
	named, holding := map[string]*group{}, map[string][]int{}
	for i, comment := range comments {
		category := slug(comment.Category)
		chosen := named[category]
		if category == "" {
			chosen = nearest(vectors[i], groups, holding)
		}
		if chosen == nil {
			chosen = &group{place: len(groups), category: category, sum: terms{}}
			groups = append(groups, chosen)
			named[category] = chosen
		}
		chosen.members = append(chosen.members, i)
		for _, stem := range slices.Sorted(maps.Keys(vectors[i])) {
			was, weight := chosen.sum[stem], vectors[i][stem]
			if chosen.sum[stem], chosen.square = was+weight, chosen.square+weight*(2*was+weight); was == 0 && category == "" && len(holding[stem]) < mostGroups {
				holding[stem] = append(holding[stem], chosen.place)
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return len(b.members) - len(a.members) })
	proposals, taken := make([]Proposal, len(groups)), map[string]int{"findings": 1}
	for i, g := range groups {
		proposals[i] = g.propose(comments, vectors, spelling)
		name := proposals[i].Name
		if taken[name]++; taken[name] > 1 || slices.Contains(Severities, name) {
			proposals[i].Name = fmt.Sprintf("%s-%d", name, taken[name])
		}
	}
	return proposals
}

// weigh gives each comment a unit vector in which words that nearly all comments have count least.
func weigh(comments []Comment) (vectors []terms, spelling map[string]string) {
	spelling, holders := map[string]string{}, map[string]float64{}
	for _, comment := range comments {
		vector := terms{}
		for word := range strings.FieldsSeq(document.Wording(comment.Text)) {
			stem := string([]rune(word)[:min(len([]rune(word)), 5)])
			if stem = strings.TrimSuffix(stem, "s"); !slices.Contains(commonWords, word) && stem != "" && vector[stem] == 0 {
				vector[stem], spelling[stem], holders[stem] = 1, cmp.Or(spelling[stem], word), holders[stem]+1
			}
		}
		vectors = append(vectors, vector)
	}
	for _, vector := range vectors {
		for stem := range vector {
			// A word that one comment alone has can join it to nothing, and should not keep it apart either.
			if vector[stem] = math.Log(1 + float64(len(comments))/holders[stem]); holders[stem] == 1 {
				vector[stem] /= 3
			}
		}
		length := math.Sqrt(vector.dot(vector))
		for stem := range vector {
			vector[stem] /= length
		}
	}
	return vectors, spelling
}

func (t terms) dot(other terms) (sum float64) {
	for _, stem := range slices.Sorted(maps.Keys(t)) {
		sum += t[stem] * other[stem]
	}
	return sum
}

func nearest(vector terms, groups []*group, holding map[string][]int) (best *group) {
	products := map[int]float64{}
	for _, stem := range slices.Sorted(maps.Keys(vector)) {
		for _, at := range holding[stem] {
			products[at] += vector[stem] * groups[at].sum[stem]
		}
	}
	closest := alike
	for _, at := range slices.Sorted(maps.Keys(products)) {
		if cosine := products[at] / math.Sqrt(groups[at].square); cosine > closest {
			best, closest = groups[at], cosine
		}
	}
	return best
}

func (g *group) propose(comments []Comment, vectors []terms, spelling map[string]string) Proposal {
	central := map[int]float64{}
	for _, member := range g.members {
		central[member] = vectors[member].dot(g.sum)
	}
	slices.SortStableFunc(g.members, func(a, b int) int { return cmp.Compare(central[b], central[a]) })
	var words []string
	stems := slices.SortedFunc(maps.Keys(g.sum), func(a, b string) int { return cmp.Or(cmp.Compare(g.sum[b], g.sum[a]), cmp.Compare(a, b)) })
	for _, stem := range stems[:min(len(stems), 2)] {
		words = append(words, spelling[stem])
	}
	proposal := Proposal{
		Name: cmp.Or(g.category, slug(strings.Join(words, " ")), "unnamed"), Severity: defaultSeverity,
		Description: record.Clip(comments[g.members[0]].Text, 300), Comments: len(g.members),
	}
	votes := map[string]int{}
	for _, member := range g.members {
		votes[strings.ToLower(strings.TrimSpace(comments[member].Severity))]++
		example := record.Clip(cmp.Or(comments[member].About, comments[member].Text), 200)
		if len(proposal.Is) < examplesKept && !slices.Contains(proposal.Is, example) {
			proposal.Is = append(proposal.Is, example)
		}
	}
	if commonest := slices.MaxFunc(Severities, func(a, b string) int { return votes[a] - votes[b] }); votes[commonest] > 0 {
		proposal.Severity = commonest
	}
	return proposal
}

func slug(text string) string { return strings.ReplaceAll(document.Wording(text), " ", "-") }
