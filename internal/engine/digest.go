package engine

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math"

	"holdfast/internal/metric"
	"holdfast/internal/record"
	"holdfast/internal/store"
)

const (
	digestVersion = 1
	digestedFrom  = 2000 // samples; a smaller run is read as quickly from its rows
	// With more cases, a run has no memory to spare at its end, so the first page that needs the digest makes it.
	digestedAtOnce = 50_000
)

// digest is the numbers of a finished grading in one piece, so that a page need not read and sum a row for each sample.
// It is only a cache. What has pointers is held as JSON, because gob reads a pointer to zero as nil.
type digest struct {
	Stamp string

	Summary record.Value
	Tallies []metric.CaseTally
	Names   []string
	Tables  [][]record.Table // of each section

	Cases, Marks      []string // each once
	Case, Index, Mark []int32  // for each score
	Costs, Latencies  []float64
}

func stampOf(grading store.Grading) string {
	return fmt.Sprint(digestVersion, grading.Graded.UnixNano(), grading.Summary)
}

// LoadNumbers reads the scores and the summary of a grading. The result may lack the cases.
func (e *Engine) LoadNumbers(run *record.Run, grading store.Grading) (*Graded, error) {
	if g := e.digested(run, grading); g != nil {
		return g, nil
	}
	return e.loadAndDigest(run, grading)
}

// LoadGrading is LoadUnder, made quick for a large run.
func (e *Engine) LoadGrading(run *record.Run, grading store.Grading) (*Graded, error) {
	g := e.digested(run, grading)
	if g == nil {
		return e.loadAndDigest(run, grading)
	}
	grader, plan, err := e.restore(run, grading.Rubric)
	if err != nil {
		return nil, err
	}
	defer grader.Close()
	_ = g.follow(plan, grader) // the summary already says if a check could not be built
	return g, nil
}

// loadAndDigest serves a run that has no digest yet, such as one that was imported or pushed.
func (e *Engine) loadAndDigest(run *record.Run, grading store.Grading) (*Graded, error) {
	g, err := e.LoadUnder(run, grading.Rubric)
	if err == nil {
		g.keepDigest(grading)
	}
	return g, err
}

func (g *Graded) keepDigest(grading store.Grading) {
	if grading.Summary == "" || !g.Run.Complete || len(g.Scores) < digestedFrom {
		return
	}
	summary, size := g.Summary(), len(g.Scores)
	d := digest{
		Stamp: stampOf(grading), Summary: record.ValueOf(summary), Tallies: summary.Cases, Names: summary.Names,
		Case: make([]int32, size), Index: make([]int32, size), Mark: make([]int32, size), Costs: make([]float64, size), Latencies: make([]float64, size),
	}
	for _, section := range summary.Sections {
		d.Tables = append(d.Tables, section.Tables)
	}
	places := map[*record.Marks]int32{}
	for i, score := range g.Scores {
		if i == 0 || score.Case != g.Scores[i-1].Case {
			d.Cases = append(d.Cases, score.Case)
		}
		if _, known := places[score.Marks]; !known {
			places[score.Marks], d.Marks = int32(len(d.Marks)), append(d.Marks, string(record.ValueOf(score.Marks)))
		}
		d.Case[i], d.Index[i], d.Mark[i] = int32(len(d.Cases)-1), int32(score.Index), places[score.Marks]
		d.Costs[i], d.Latencies[i] = metric.OrNaN(score.Cost), metric.OrNaN(score.LatencyMS)
	}
	var packed bytes.Buffer
	if gob.NewEncoder(&packed).Encode(d) == nil {
		g.store.Save(store.RunKey(g.Run.ID, g.Rubric), packed.Bytes())
	}
}

// digested is nil unless the store has a digest of this very grading.
func (e *Engine) digested(run *record.Run, grading store.Grading) *Graded {
	stored, err := e.Store()
	if err != nil {
		return nil
	}
	var d digest
	packed, found := stored.Load(store.RunKey(run.ID, grading.Rubric))
	if !found || gob.NewDecoder(bytes.NewReader(packed)).Decode(&d) != nil || d.Stamp != stampOf(grading) {
		return nil
	}
	summary, marks := &metric.Summary{Cases: d.Tallies, Names: d.Names}, make([]record.Marks, len(d.Marks))
	err = d.Summary.Decode(summary)
	for i, text := range d.Marks {
		err = errors.Join(err, record.Value(text).Decode(&marks[i]))
	}
	if err != nil {
		return nil
	}
	for i, tables := range d.Tables {
		summary.Sections[i].Tables = tables
	}
	g := &Graded{Run: run, Rubric: grading.Rubric, Summary: func() *metric.Summary { return summary }, store: stored}
	g.Scores = make([]record.Score, len(d.Case))
	for i := range g.Scores {
		g.Scores[i] = record.Score{
			Case: d.Cases[d.Case[i]], Index: int(d.Index[i]), Cost: unlessNaN(&d.Costs[i]), LatencyMS: unlessNaN(&d.Latencies[i]), Marks: &marks[d.Mark[i]],
		}
	}
	return g
}

func unlessNaN(value *float64) *float64 {
	if math.IsNaN(*value) {
		return nil
	}
	return value
}
