package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"holdfast/internal/judge"
	"holdfast/internal/label"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	registerSection(spec.Key{Name: "judge", Summary: "The model that judges, and what it must measure up to.", Shapes: []any{"", judgeConfig{}}})
}

// judgeConfig is the suite's `judge:` key.
type judgeConfig struct {
	judge.Settings
	label.Threshold
	Embeddings string        `json:"embeddings" doc:"The model for similar, as PROVIDER:NAME."`
	Timeout    time.Duration `json:"timeout" doc:"The time allowed for one call. Default: 5m."`
}

func (c *judgeConfig) read(section spec.Node) error {
	c.Threshold, c.Timeout = label.DefaultThreshold, 5*time.Minute
	section = respell(section, "threshold", "min_precision", "embedding_model", "embeddings", "embedding", "embeddings")
	if err := decodeEither(section, c, &c.Model); err != nil {
		return err
	}
	if c.MinPrecision > 1 || c.MinLabels < 1 || c.Timeout == 0 {
		return section.Errorf("judge needs min_precision of at most 100%%, and min_labels and timeout above 0")
	}
	return nil
}

// ThresholdOf reads what judges must measure up to from a suite's `judge:` key, which may be absent.
func ThresholdOf(section spec.Node) (label.Threshold, error) {
	var config judgeConfig
	err := config.read(section)
	return config.Threshold, err
}

// ErrNoJudge means that neither the suite nor the check names a model to judge with.
var ErrNoJudge = errors.New("this needs a model to judge with: add `judge: {model: openai:NAME}` to holdfast.yaml")

// Bench is what the judges of one rubric share: their settings, their line to the model, and what people have said of them.
type Bench struct {
	judgeConfig
	labels  []label.Consensus // also those that a change of prompt or model has voided
	section spec.Node
	line    *judge.Line

	mu      sync.Mutex
	current map[string]bool          // the fingerprint of every role
	tallies map[tallyKey]label.Tally // nil until needed
}

// tallyKey has one field set.
type tallyKey struct{ check, prompt string }

// BenchOf returns a rubric's bench.
func BenchOf(env *Env) (*Bench, error) {
	return Shared(env, "bench", func() (*Bench, error) {
		b := &Bench{section: env.Sections["judge"], current: map[string]bool{}}
		if err := b.read(b.section); err != nil {
			return nil, err
		}
		b.line = &judge.Line{Sender: env.Models, Recorded: env.Recorded, Cache: env.Cache, Scrub: env.Scrub, Timeout: b.Timeout}
		labels, err := label.Read(env.Files.Read, label.JudgesFile)
		b.labels = label.Settle(labels)
		return b, err
	})
}

// judgeChoice is how one check may depart from the suite's judge.
type judgeChoice struct {
	Model string `json:"model" doc:"Another judge than the suite's, as PROVIDER:NAME."`
	Votes int    `json:"votes" doc:"How many times to ask. Default: the suite's."`
}

func (b *Bench) judge(choice judgeChoice) (*judge.Judge, error) {
	settings := b.Settings
	if settings.Model, settings.Votes = cmp.Or(choice.Model, b.Model), cmp.Or(choice.Votes, b.Votes); settings.Model == "" {
		return nil, ErrNoJudge
	}
	chosen, err := judge.New(settings, b.line)
	if choice == (judgeChoice{}) {
		err = b.section.Wrap(err)
	}
	return chosen, err
}

// HasJudges reports whether any check of the rubric asks a judge.
func (b *Bench) HasJudges() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.current) > 0
}

// InUse reports whether a fingerprint is that of one of the rubric's judges.
func (b *Bench) InUse(prompt string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.current[prompt]
}

// tally returns what one role of a check stands on, and the whole check's labels.
func (b *Bench) tally(check, prompt string) (deciding, whole label.Tally) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.tallies == nil {
		b.tallies = map[tallyKey]label.Tally{}
		for i := range b.labels {
			given := &b.labels[i]
			for _, key := range []tallyKey{{check: given.Check}, {prompt: given.Prompt}} {
				if tally := b.tallies[key]; b.current[given.Prompt] {
					tally.Add(given)
					b.tallies[key] = tally
				}
			}
		}
	}
	whole = b.tallies[tallyKey{check: check}]
	return b.Deciding(b.tallies[tallyKey{prompt: prompt}], whole), whole
}

// role is one kind of question that a check puts to a judge. Its trust is earned apart from other roles'.
type role struct {
	bench        *Bench
	judge        *judge.Judge
	part, prompt string
	template     judge.Question
}

// newRole is called while a check is built. The template holds all that is the same for every sample, with its Texts named
// but empty: a change to it voids the role's calibration. part names the role when the check has several.
func newRole(env *Env, choice judgeChoice, part string, template judge.Question) (*role, error) {
	b, err := BenchOf(env)
	if err != nil {
		return nil, err
	}
	chosen, err := b.judge(choice)
	if err != nil {
		return nil, err
	}
	r := &role{b, chosen, part, chosen.Fingerprint(template), template}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.current[r.prompt], b.tallies = true, nil
	return r, nil
}

// ask puts the role's question about some texts, with another statement unless that is empty. It keeps the calls with the
// sample and adds any warning to the verdict. The error says why there is no answer to go by, which includes demotion.
func (r *role) ask(ctx context.Context, s *Subject, verdict *record.Verdict, statement string, texts []judge.Text) (judge.Answer, error) {
	question := r.template
	question.Statement, question.Texts = cmp.Or(statement, question.Statement), texts
	answer, err := r.judge.Ask(ctx, question)
	for i, call := range answer.Calls {
		if err == nil && i == answer.Deciding {
			call.Opinion = &record.Opinion{Check: s.Name, Part: r.part, Prompt: r.prompt, Statement: question.Statement, Pass: !answer.Fails}
			for _, citation := range answer.Citations {
				if citation.Citation != (record.Citation{}) {
					call.Opinion.Citations = append(call.Opinion.Citations, citation.Citation)
				}
			}
		}
		s.AddCall(call)
	}
	tally, whole := r.bench.tally(s.Name, r.prompt)
	if r.bench.Standing(tally) == label.Demoted {
		return judge.Answer{}, fmt.Errorf("%s: see `holdfast calibrate`", r.bench.Describe(tally))
	}
	if err == nil {
		warning := r.bench.Describe(tally)
		if tally.Labels == 0 && whole.Labels > 0 {
			warning += " on " + cmp.Or(r.part, "this sentence")
		}
		warn(verdict, warning)
		warn(verdict, answer.Split)
	}
	return answer, err
}

func warn(verdict *record.Verdict, warning string) {
	if warning != "" && !slices.Contains(strings.Split(verdict.Warning, "; "), warning) {
		verdict.Warning = strings.TrimPrefix(verdict.Warning+"; "+warning, "; ")
	}
}
