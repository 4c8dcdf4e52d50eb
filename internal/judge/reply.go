package judge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
)

// Citation is a reason, and a quotation that was found. Start and End count bytes of the question's Texts[Text].
type Citation struct {
	record.Citation
	Text, Start, End int
}

var errNotQuoted = errors.New("its quotation is not in the text")

// grounds and reply take the synonyms that models without structured output use.
type grounds struct {
	Quote       string `json:"quote"`
	Quotation   string `json:"quotation"`
	Reason      string `json:"reason"`
	Reasoning   string `json:"reasoning"`
	Explanation string `json:"explanation"`
}

type reply struct {
	grounds
	Findings []grounds    `json:"findings"`
	Verdict  record.Value `json:"verdict"`
	Pass     record.Value `json:"pass"`
}

// read takes only a reply that is one JSON object and nothing more. Picking an object out of prose would let a verdict
// that the judge merely quoted stand for its own.
func (q *Question) read(text string) (Answer, error) {
	if text = unwrap(text); text == "" {
		return Answer{}, errors.New("it is empty")
	}
	var said reply
	if text[0] != '{' || json.Unmarshal([]byte(text), &said, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		return Answer{}, fmt.Errorf("it is not one JSON object: %s", record.Clip(text, 60))
	}
	if slices.ContainsFunc(q.Texts, func(shown Text) bool { return strings.Contains(shown.Body, text) }) {
		return Answer{}, errors.New("it only repeats the text that was graded")
	}
	choice, err := q.chosen(&said)
	if err != nil {
		return Answer{}, err
	}
	given := []grounds{said.grounds}
	if q.Every && len(said.Findings) > 0 {
		if given = said.Findings; !choice.Fails {
			return Answer{}, errors.New("it lists findings, yet passes")
		}
	}
	citations, err := q.confirm(given, choice)
	return Answer{Choice: choice, Citations: citations}, err
}

// unwrap removes a reasoning model's thoughts and a Markdown fence.
func unwrap(text string) string {
	text = strings.TrimSpace(text)
	if at := strings.LastIndex(text, "</think>"); at >= 0 && strings.HasPrefix(text, "<think>") {
		text = strings.TrimSpace(text[at+len("</think>"):])
	}
	if inner, fenced := strings.CutPrefix(text, "```"); fenced {
		if inner, fenced = strings.CutSuffix(inner, "```"); fenced {
			return strings.TrimSpace(strings.TrimPrefix(inner, "json"))
		}
	}
	return text
}

func (q *Question) chosen(said *reply) (Choice, error) {
	var names []string
	for _, value := range []record.Value{said.Verdict, said.Pass} {
		name := strings.ToLower(strings.TrimSpace(value.Text()))
		if !value.IsNull() {
			names = append(names, cmp.Or(map[string]string{"true": "pass", "false": "fail"}[name], name))
		}
	}
	switch names = slices.Compact(names); len(names) {
	case 0:
		return Choice{}, errors.New("it has no verdict")
	case 1:
		for _, choice := range q.choices() {
			if strings.EqualFold(choice.Name, names[0]) {
				return choice, nil
			}
		}
		return Choice{}, fmt.Errorf("%q is not a verdict", record.Clip(names[0], 40))
	}
	return Choice{}, errors.New("it gives two verdicts")
}

func (q *Question) confirm(given []grounds, choice Choice) (citations []Citation, err error) {
	places, _ := q.quotable()
	finders := make([]*finder, len(places))
	for i, place := range places {
		finders[i] = newFinder(q.Texts[place].Body)
	}
	for _, ground := range given {
		citation := Citation{Citation: record.Citation{Reason: record.Clip(cmp.Or(ground.Reason, ground.Reasoning, ground.Explanation), 400)}}
		quote := strings.TrimSpace(cmp.Or(ground.Quote, ground.Quotation))
		for i := 0; i < len(finders) && citation.Quote == ""; i++ {
			if start, end := finders[i].find(quote); end > start {
				citation.Text, citation.Start, citation.End, citation.Quote = places[i], start, end, q.Texts[places[i]].Body[start:end]
			}
		}
		switch excused := choice.Unquoted || len(places) == 0 && quote == ""; {
		case citation.Quote == "" && !excused && quote == "":
			return nil, errors.New("it has no quotation")
		case citation.Quote == "" && !excused:
			return nil, fmt.Errorf("%w: %q", errNotQuoted, record.Clip(quote, 60))
		case citation.Reason == "" && !choice.Unquoted:
			return nil, errors.New("it gives no reason")
		}
		if !slices.ContainsFunc(citations, func(c Citation) bool { return c.Text == citation.Text && c.Start == citation.Start }) {
			citations = append(citations, citation)
		}
	}
	return citations, nil
}
