// Package judge asks a model for a verdict, and believes only a reply that it can read and whose quotation it can find.
package judge

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/wire"
)

// Settings say which model judges, and how. They are all part of its Fingerprint.
type Settings struct {
	Model       string                  `json:"model" doc:"The judge, as PROVIDER:NAME."`
	Votes       int                     `json:"votes" doc:"How many times to ask. More than half must agree. Default: 1."`
	Temperature *float64                `json:"temperature" doc:"Default: the provider's own."`
	MaxTokens   *int                    `json:"max_tokens" doc:"The longest reply. Default: the provider's own."`
	Extra       map[string]record.Value `json:"settings" doc:"Anything else to put in the request."`
	Constrained bool                    `json:"constrained" doc:"For small local models: the reply's schema lists the quotations allowed, and bounds the reason."`
}

// MaxVotes bounds Settings.Votes.
const MaxVotes = 15

// Judge is one model with its settings. It is safe for concurrent use.
type Judge struct {
	settings Settings
	model    wire.Model
	request  map[string]record.Value
	line     *Line
}

// New checks the settings.
func New(settings Settings, line *Line) (*Judge, error) {
	model, err := wire.ParseModel(settings.Model)
	if err != nil {
		return nil, err
	}
	if settings.Votes = cmp.Or(settings.Votes, 1); settings.Votes < 1 || settings.Votes > MaxVotes {
		return nil, fmt.Errorf("votes needs a number from 1 to %d, not %d", MaxVotes, settings.Votes)
	}
	request := map[string]record.Value{}
	maps.Copy(request, settings.Extra)
	if settings.Temperature != nil {
		request["temperature"] = record.ValueOf(settings.Temperature)
	}
	if settings.MaxTokens != nil {
		request["max_tokens"] = record.ValueOf(settings.MaxTokens)
	}
	return &Judge{settings, model, request, line}, nil
}

// Fingerprint names the judge as it puts one kind of question. It changes with the model, the settings or any wording.
func (j *Judge) Fingerprint(q Question) string {
	parts := []any{j.model.String(), j.settings.Votes, j.settings.Constrained, j.request, q.instructions(), q.Statement, q.Texts}
	return record.Hash([]byte(record.ValueOf(parts).Canonical()))[:12]
}

// Answer is the verdict of a majority of the votes.
type Answer struct {
	Choice
	Citations []Citation // at least one
	Split     string     // such as "votes split: 2 pass, 1 fail"; empty when all agreed
	// Calls are all those made or reused, also when there is no verdict. The one at Deciding gave the citations.
	Calls    []record.Call
	Deciding int
}

// Ask puts a question. The error says in one line why there is no verdict.
func (j *Judge) Ask(ctx context.Context, q Question) (answer Answer, err error) {
	if size := q.size(); size > MaxBytes {
		return answer, fmt.Errorf("the judge would be shown %d KB, over the limit of %d: narrow it with `at` or `sees`", size>>10, MaxBytes>>10)
	}
	tally, first := map[string]int{}, map[string]Answer{}
	for vote := range j.settings.Votes {
		cast, calls, failure := j.vote(ctx, q, vote)
		if answer.Calls = append(answer.Calls, calls...); failure != nil {
			err = failure
			tally["unreadable"]++
		} else if tally[cast.Name]++; tally[cast.Name] == 1 {
			cast.Deciding = len(answer.Calls) - 1
			first[cast.Name] = cast
		}
	}
	if len(tally) > 1 {
		answer.Split = describeSplit(tally)
		err = fmt.Errorf("no majority; %s", answer.Split)
	}
	for name, cast := range first {
		if 2*tally[name] > j.settings.Votes {
			cast.Calls, cast.Split = answer.Calls, answer.Split
			return cast, nil
		}
	}
	return answer, err
}

func describeSplit(tally map[string]int) string {
	names := slices.SortedFunc(maps.Keys(tally), func(a, b string) int { return cmp.Or(tally[b]-tally[a], cmp.Compare(a, b)) })
	for i, name := range names {
		names[i] = fmt.Sprintf("%d %s", tally[name], name)
	}
	return "votes split: " + strings.Join(names, ", ")
}

func (j *Judge) vote(ctx context.Context, q Question, number int) (cast Answer, calls []record.Call, err error) {
	prompt := wire.Prompt{Messages: q.messages(), Settings: j.request, Schema: q.schema(j.settings.Constrained)}
	body, err := j.model.Body(prompt)
	if err != nil {
		return cast, nil, err
	}
	calls, err = j.line.exchange(ctx, request{
		model: j.model, endpoint: wire.Chat, body: body, vote: number,
		accept: func(call *record.Call) (err error) {
			cast, err = q.read(call.Text)
			return err
		},
		again: func(failed *record.Call, fault error) record.Value {
			if failed.Error != "" {
				prompt.Schema = "" // a server without structured output refuses the whole request
			} else {
				prompt.Messages[len(prompt.Messages)-1].Content += q.reminder(fault)
			}
			body, _ := j.model.Body(prompt)
			return body
		},
	})
	return cast, calls, err
}
