package engine

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"holdfast/internal/check"
	"holdfast/internal/judge"
	"holdfast/internal/label"
	"holdfast/internal/record"
	"holdfast/internal/repo"
	"holdfast/internal/spec"
)

// DefaultDraw is how many of a judge's verdicts or findings are drawn at a time.
const DefaultDraw = 30

// QueueOptions says what to draw for a person to label.
type QueueOptions struct {
	Run   string
	Kind  label.Kind // empty for the rulings that are waiting or, when there are none, verdicts
	Check string     // only this check, defect or step
	Size  int        // 0 for every ruling, or DefaultDraw of the others
	Seed  string
	Again bool // also draw what has been labelled
}

// Queue is a blind sample of things to label.
type Queue struct {
	Kind    label.Kind    `json:"kind"`
	Waiting int           `json:"waiting"` // those drawn, and the rest
	Items   []*label.Item `json:"items"`
}

// Queue draws from a run, under today's rubric.
func (e *Engine) Queue(ctx context.Context, options QueueOptions) (*Queue, error) {
	run, err := e.Resolve(cmp.Or(options.Run, Last))
	if err != nil {
		return nil, err
	}
	graded, err := e.Current(ctx, run)
	if err != nil {
		return nil, err
	}
	if options.Kind == "" {
		options.Kind = label.Rulings
		if queue, err := e.draw(graded, options); err != nil || queue.Waiting > 0 {
			return queue, err
		}
		options.Kind = label.Verdicts
	}
	return e.draw(graded, options)
}

func (e *Engine) draw(graded *Graded, options QueueOptions) (queue *Queue, err error) {
	file := label.RulingsFile
	if options.Kind != label.Rulings {
		file, options.Size = label.JudgesFile, cmp.Or(options.Size, DefaultDraw)
	}
	given, err := e.labels(file)
	if err != nil {
		return nil, err
	}
	done := map[[2]string]bool{}
	for _, settled := range label.Settle(given) {
		done[[2]string{settled.Item, settled.Prompt}] = !settled.Disputed && !options.Again
	}
	wanted := func(yield func(*label.Item, error) bool) {
		for item, err := range graded.items(options.Kind) {
			if err == nil && (done[[2]string{item.Label.Item, item.Label.Prompt}] || !slices.Contains([]string{"", item.Label.Check, item.Label.Part}, options.Check)) {
				continue
			}
			if !yield(item, err) {
				return
			}
		}
	}
	queue = &Queue{Kind: options.Kind}
	queue.Items, queue.Waiting, err = label.Draw(wanted, options.Size, options.Seed)
	return queue, err
}

func (e *Engine) labels(file string) ([]label.Label, error) {
	return label.Read(os.ReadFile, filepath.Join(e.Dir, file))
}

// items yields all that could be labelled in a run, once for each sample that it is in.
func (g *Graded) items(kinds ...label.Kind) iter.Seq2[*label.Item, error] {
	return func(yield func(*label.Item, error) bool) {
		for c, err := range g.Walk() {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, graded := range c.Graded {
				for _, kind := range kinds {
					for _, item := range g.itemsOf(kind, c.Case, graded) {
						if !yield(item, nil) {
							return
						}
					}
				}
			}
		}
	}
}

func (g *Graded) itemsOf(kind label.Kind, c *record.Case, graded record.Graded) (items []*label.Item) {
	if graded.Grade == nil {
		return nil
	}
	if kind != label.Rulings {
		for i := range graded.Grade.Calls {
			if call := &graded.Grade.Calls[i]; call.Opinion != nil {
				items = append(items, label.ItemsOf(kind, g.Run.ID, c.ID, call)...)
			}
		}
		return items
	}
	for _, verdict := range graded.Grade.Checks {
		var referral check.Referral
		if verdict.Kind != check.Human || verdict.Detail.Decode(&referral) != nil || referral.Item == "" {
			continue
		}
		var texts []judge.Text
		if asked := check.AskedIn(c, graded.Sample); asked != "" {
			texts = append(texts, judge.Text{Name: "input", Body: asked})
		}
		texts = append(texts, judge.Text{Name: judge.Output, Body: referral.Value})
		items = append(items, label.NewItem(label.Label{Case: c.ID, Check: verdict.Name, Item: referral.Item, Run: g.Run.ID}, referral.Statement, texts, nil))
	}
	return items
}

// Labeller is the name to put on labels: the one given, or else git's.
func (e *Engine) Labeller(given string) string {
	if given != "" {
		return given
	}
	return repo.Author(e.Dir)
}

// SaveLabel keeps one person's answer to an item of a queue.
func (e *Engine) SaveLabel(item *label.Item, word, by, note string) error {
	given, err := item.Answer(word, by, note)
	if err != nil {
		return err
	}
	return label.Append(e.Dir, given)
}

// Labelled is what a sitting or a spreadsheet added.
type Labelled struct {
	Rulings   int `json:"rulings"`
	OnJudges  int `json:"on_judges"`
	Unchanged int `json:"unchanged"` // the same person had already said the same
	Skipped   int `json:"skipped"`
}

// Count notes one saved label.
func (l *Labelled) Count(item *label.Item) {
	if item.Label.Judge == "" {
		l.Rulings++
	} else {
		l.OnJudges++
	}
}

// ImportLabels keeps the answers in a spreadsheet: all of them or, when one is at fault, none.
func (e *Engine) ImportLabels(path, by string) (*Labelled, error) {
	loaded, err := e.Suite()
	if err != nil {
		return nil, err
	}
	rows, blank, err := label.ReadSheet(path, loaded.TableOptions())
	if err != nil {
		return nil, err
	}
	items, err := e.findItems(rows)
	if err != nil {
		return nil, err
	}
	said, err := e.latestLabels()
	if err != nil {
		return nil, err
	}
	result := &Labelled{Skipped: blank}
	var fresh []label.Label
	for _, row := range rows {
		given, err := items[row.ID].Answer(row.Word, cmp.Or(row.By, by), row.Note)
		if err != nil {
			return nil, spec.Errorf(row.Origin, "%v", err)
		}
		if was := said[voiceOf(&given)]; was.Human == given.Human && was.Note == given.Note {
			result.Unchanged++
			continue
		}
		fresh, said[voiceOf(&given)] = append(fresh, given), given
		result.Count(items[row.ID])
	}
	return result, label.Append(e.Dir, fresh...)
}

func voiceOf(given *label.Label) [3]string { return [3]string{given.Item, given.Prompt, given.By} }

func (e *Engine) latestLabels() (map[[3]string]label.Label, error) {
	said := map[[3]string]label.Label{}
	for _, file := range []string{label.RulingsFile, label.JudgesFile} {
		labels, err := e.labels(file)
		if err != nil {
			return nil, err
		}
		for _, given := range labels {
			said[voiceOf(&given)] = given
		}
	}
	return said, nil
}

// findItems looks under every rubric that a run was graded by, since the judge may have changed while the sheet was out.
func (e *Engine) findItems(rows []label.Filled) (map[string]*label.Item, error) {
	items, searched := map[string]*label.Item{}, map[string]bool{}
	for _, row := range rows {
		items[row.ID] = nil
	}
	for _, row := range rows {
		run, err := e.Resolve(label.RunOf(row.ID))
		if err != nil {
			return nil, spec.Errorf(row.Origin, "the run that %q was drawn from is not here: read the sheet where it was written, or `holdfast import` the run", row.ID)
		}
		stored, _ := e.Store() // Resolve has opened it
		gradings, err := stored.Gradings(run.ID)
		for i := len(gradings) - 1; i >= 0 && err == nil && items[row.ID] == nil; i-- {
			if key := run.ID + gradings[i].Rubric; !searched[key] {
				searched[key], err = true, e.collectItems(run, gradings[i].Rubric, items)
			}
		}
		if err == nil && items[row.ID] == nil {
			err = spec.Errorf(row.Origin, "run %s has no item %q: keep the ids as `holdfast label --export` wrote them", run.ID, row.ID)
		}
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (e *Engine) collectItems(run *record.Run, rubric string, into map[string]*label.Item) error {
	graded, err := e.LoadUnder(run, rubric)
	if err != nil {
		return err
	}
	for item, err := range graded.items(label.Rulings, label.Verdicts, label.Findings) {
		if err != nil {
			return fmt.Errorf("run %s: %w", run.ID, err)
		}
		if known, wanted := into[item.ID]; wanted && known == nil {
			into[item.ID] = item
		}
	}
	return nil
}
