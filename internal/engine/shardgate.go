package engine

import (
	"errors"
	"fmt"
	"slices"

	"holdfast/internal/gate"
	"holdfast/internal/record"
)

const gateShardVersion = 1

// gateShard is what a sharded gate adds to its result, so that the rules on the whole suite can be applied later.
type gateShard struct {
	Version int `json:"version"`
	Shard
	Whole  string          `json:"whole"` // equal for the shards of one gate
	Cases  []gated         `json:"cases"`
	Firsts []gate.LiveCase `json:"first_draws,omitempty"`
}

// whole identifies all that a gate's answer depends on.
func (g *gating) whole() string {
	var base any
	if g.base != nil {
		base = g.base.accepted.Recordings
	}
	p := g.project
	return record.Hash([]byte(record.ValueOf([]any{p.Code().Hash, p.Settings(), p.Grader.Rubric.Version, g.current.accepted.Recordings, base})))
}

// MergeGates gives the answer of a gate from the JSON results of its shards.
func (e *Engine) MergeGates(results []*gate.Result) (*gate.Result, error) {
	g := &gating{Engine: e, GateOptions: GateOptions{Base: results[0].Base}}
	if err := g.open(); err != nil {
		return nil, err
	}
	g.result.Live = results[0].Live
	var arrived []bool
	byID, whole := map[string]gated{}, g.whole()
	for _, result := range results {
		var shard gateShard
		if err := result.Shard.Decode(&shard); shard.Version > gateShardVersion {
			return nil, fmt.Errorf("a shard has format %d, and this holdfast reads up to %d: upgrade holdfast", shard.Version, gateShardVersion)
		} else if err != nil || shard.Index < 1 || shard.Index > shard.Of || shard.Of > len(g.project.Cases) {
			return nil, errors.Join(errors.New("a shard's result is damaged"), err)
		}
		if arrived == nil {
			arrived = make([]bool, shard.Of)
		}
		if shard.Whole != whole || shard.Of != len(arrived) || result.Live != g.result.Live {
			return nil, fmt.Errorf("shard %d/%d is from other code, another suite or another gate: import it in the checkout that made it", shard.Index, shard.Of)
		}
		if arrived[shard.Index-1] {
			return nil, fmt.Errorf("shard %d/%d is given twice", shard.Index, shard.Of)
		}
		arrived[shard.Index-1] = true
		for _, kept := range slices.DeleteFunc(shard.Cases, func(kept gated) bool { return kept.Outcome == nil }) {
			byID[kept.Outcome.Case] = kept
		}
		g.firsts, g.result.Drawn = append(g.firsts, shard.Firsts...), g.result.Drawn+result.Drawn
		g.result.Doubts = append(g.result.Doubts, result.Doubts...)
	}
	for _, c := range g.project.Cases {
		kept, found := byID[c.ID]
		if !found {
			kept.Outcome = &gate.Outcome{Case: c.ID, Doubt: &gate.Doubt{Case: c.ID, Reason: "its shard is missing"}}
		}
		g.cases = append(g.cases, kept)
	}
	if missing := missingShards(arrived); missing != "" {
		g.result.Doubts = append(g.result.Doubts, missing)
	}
	return g.result, g.conclude()
}
