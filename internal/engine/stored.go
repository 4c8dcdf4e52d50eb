package engine

import (
	"cmp"
	"fmt"
	"slices"

	"holdfast/internal/document"
	"holdfast/internal/record"
	"holdfast/internal/recorder"
	"holdfast/internal/spec"
	"holdfast/internal/store"
)

// Nothing in this file reads today's suite, grades a sample or calls a model, so a server may offer it to anyone.

// CompareStored is Compare under the latest rubric that every run of both sides has already been graded by. load reads a
// run under that rubric, as LoadUnder does.
func (e *Engine) CompareStored(a, b string, options CompareOptions, load func(run *record.Run, rubric string) (*Graded, error)) (*Comparison, error) {
	sets, err := e.runSets(a, b)
	if err != nil {
		return nil, err
	}
	rubric, err := e.commonRubric(slices.Concat(sets[1].runs, sets[0].runs))
	if err != nil || rubric == "" {
		return nil, cmp.Or(err, fmt.Errorf("%s and %s have no grades under a common rubric: grade both under today's with `holdfast compare %[1]s %[2]s`", a, b))
	}
	config := spec.Node{Value: sets[1].newest().Config}
	var volatile []string
	for _, pattern := range config.Get("volatile").Items() {
		volatile = append(volatile, pattern.Value.Text())
	}
	matcher, err := recorder.New(recorder.Config{Dir: e.Dir, Volatile: volatile})
	defer func() { _ = matcher.Close() }()
	if err != nil {
		return nil, err
	}
	hasCases := config.Get("cases").Present() || !config.Get("target").Get("outputs").Present()
	c, err := e.compareUnder(sets, options, grounds{rubric, hasCases, matcher.Steady, func(run *record.Run) (*Graded, error) { return load(run, rubric) }})
	if err == nil && (spec.Node{Value: sets[0].newest().Config}).Get("prices").Value != config.Get("prices").Value {
		c.Warnf("the sides may be on different price tables: put both on today's with `holdfast compare %s %s`", a, b)
	}
	return c, err
}

func (e *Engine) commonRubric(runs []*record.Run) (string, error) {
	stored, err := e.Store()
	if err != nil {
		return "", err
	}
	common, err := stored.Gradings(runs[0].ID)
	for i := 1; i < len(runs) && err == nil; i++ {
		var own []store.Grading
		own, err = stored.Gradings(runs[i].ID)
		common = slices.DeleteFunc(common, func(g store.Grading) bool {
			return !slices.ContainsFunc(own, func(other store.Grading) bool { return other.Rubric == g.Rubric })
		})
	}
	if len(common) == 0 {
		return "", err
	}
	return common[len(common)-1].Rubric, err
}

// QueueStored is Queue for a run as it was graded. The options must name a kind.
func (e *Engine) QueueStored(graded *Graded, options QueueOptions) (*Queue, error) {
	return e.draw(graded, options)
}

// Sample reads one sample with its grade. It is empty until both are stored.
func (g *Graded) Sample(caseID string, index int) (record.Graded, error) {
	return g.store.Graded(g.Run.ID, g.Rubric, record.Key{Case: caseID, Index: index})
}

// Reason says in one line why a sample is not a pass.
func (g *Graded) Reason(caseID string, index int) (string, error) {
	return g.store.Reason(g.Run.ID, g.Rubric, record.Key{Case: caseID, Index: index})
}

// Content returns a file that the run keeps.
func (g *Graded) Content(file *record.File) ([]byte, error) { return g.store.Get(file.Hash) }

// Document reads a file that the run keeps or, without one, a text, as the checks did.
func (g *Graded) Document(file *record.File, text string) (*document.Document, error) {
	if file == nil {
		return document.FromText(text), nil
	}
	content, err := g.Content(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	return document.Read(file.Name, content, document.Options{Cache: g.store})
}
