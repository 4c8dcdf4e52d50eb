package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/store"
)

// Shards of one checkout that began further apart than this are taken to be from different runs.
const shardsWithin = 24 * time.Hour

// Shard picks every Of-th case, starting from the Index-th. The zero Shard picks all.
type Shard struct {
	Index int `json:"index"`
	Of    int `json:"of"`
}

// ParseShard reads "2/4".
func ParseShard(text string) (s Shard, err error) {
	index, of, _ := strings.Cut(text, "/")
	s.Index, _ = strconv.Atoi(index)
	if s.Of, _ = strconv.Atoi(of); s.Index < 1 || s.Index > s.Of {
		return s, errors.New("it needs a form such as 2/4, counting from 1")
	}
	return s, nil
}

func shardOf[T any](s Shard, all []T) (picked []T, err error) {
	if s.Of == 0 {
		return all, nil
	}
	if s.Of > len(all) {
		return nil, fmt.Errorf("%d shards are too many for %s: some would be empty", s.Of, record.Count(len(all), "case"))
	}
	for i := s.Index - 1; i < len(all); i += s.Of {
		picked = append(picked, all[i])
	}
	return picked, nil
}

// unshard puts shards' items back in their first order.
func unshard[T any](shards [][]T) (all []T) {
	for i, more := 0, true; more; i++ {
		more = false
		for _, items := range shards {
			if i < len(items) {
				all, more = append(all, items[i]), true
			}
		}
	}
	return all
}

// missingShards says which shards have not arrived. It is empty when all have.
func missingShards(arrived []bool) string {
	var missing []string
	for i, here := range arrived {
		if !here {
			missing = append(missing, fmt.Sprintf("%d/%d", i+1, len(arrived)))
		}
	}
	if missing == nil {
		return ""
	}
	return "no shard " + strings.Join(missing, ", ") + " of the same code and suite has been imported"
}

// narrow cuts a side down to one shard.
func (s *side) narrow(shard Shard) (err error) {
	if shard.Of == 0 {
		return nil
	}
	whole := []any{s.run.Code.Hash, s.run.Settings, s.run.Evidence, s.run.Label, s.Grader.Rubric.Version, shard.Of, s.run.Planned}
	for _, planned := range s.plan {
		whole = append(whole, planned.Case.ID)
	}
	s.run.Shard = &record.Shard{Index: shard.Index, Of: shard.Of, Whole: record.Hash([]byte(record.ValueOf(whole))), Planned: s.run.Planned}
	s.plan, err = shardOf(shard, s.plan)
	count(s.run, s.plan)
	return err
}

// MergeShards joins the stored shards of whatever runs the given ones are part of, and returns those runs.
func (e *Engine) MergeShards(given []*record.Run) (merged []*Graded, err error) {
	listed, err := e.Runs()
	if err != nil {
		return nil, err
	}
	for _, shards := range groupShards(listed) {
		if slices.ContainsFunc(given, func(r *record.Run) bool {
			return slices.ContainsFunc(shards, func(shard *record.Run) bool { return shard != nil && shard.ID == r.ID })
		}) {
			graded, err := e.merge(shards)
			if err != nil {
				return nil, err
			}
			merged = append(merged, graded)
		}
	}
	return merged, nil
}

// groupShards lists each sharded run's shards by index, with nil for one that is missing.
func groupShards(listed []store.Listed) (groups [][]*record.Run) {
	for _, l := range slices.Backward(listed) {
		shard := l.Run.Shard
		if shard == nil || shard.Index < 1 || shard.Index > shard.Of || shard.Of > shard.Planned {
			continue
		}
		at := len(groups) - 1
		for ; at >= 0 && (len(groups[at]) != shard.Of || cmp.Or(groups[at]...).Shard.Whole != shard.Whole); at-- {
		}
		if at < 0 || groups[at][shard.Index-1] != nil && !slices.Contains(groups[at], nil) || l.Run.Started.Sub(cmp.Or(groups[at]...).Started) > shardsWithin {
			at, groups = len(groups), append(groups, make([]*record.Run, shard.Of))
		}
		groups[at][shard.Index-1] = l.Run // a shard that was run again replaces its first try
	}
	return groups
}

func (e *Engine) merge(shards []*record.Run) (*Graded, error) {
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	first := cmp.Or(shards...)
	whole := *first
	whole.Shard, whole.Planned, whole.Merged = nil, first.Shard.Planned, nil
	var plans [][]record.Planned
	arrived := make([]bool, len(shards))
	for i, shard := range shards {
		if shard == nil {
			continue
		}
		plan, err := stored.Plan(shard.ID, "")
		if err != nil {
			return nil, err
		}
		plans, arrived[i], whole.Merged = append(plans, plan), true, append(whole.Merged, shard.ID)
		whole.Complete, whole.Stopped = whole.Complete && shard.Complete, cmp.Or(whole.Stopped, shard.Stopped)
		if !whole.Started.After(shard.Started) {
			whole.Started = shard.Started.Add(time.Microsecond) // so that it is `last`
		}
	}
	if missing := missingShards(arrived); missing != "" {
		whole.Complete, whole.Stopped = false, missing
	}
	whole.ID = record.Hash([]byte(record.ValueOf(whole.Merged)))[:12]
	if err := e.storeMerged(stored, &whole, unshard(plans)); err != nil {
		return nil, err
	}
	graded, err := e.Load(&whole)
	if err != nil {
		return nil, err
	}
	return graded, graded.keepSummary()
}

// storeMerged stores a merged run in place of any that had only some of its shards.
func (e *Engine) storeMerged(stored *store.Store, whole *record.Run, plan []record.Planned) error {
	gradings, err := stored.Gradings(whole.Merged[0])
	if err != nil || len(gradings) == 0 {
		return cmp.Or(err, fmt.Errorf("shard %s has no grades", whole.Merged[0]))
	}
	rubric, err := stored.Rubric(gradings[0].Rubric)
	if err != nil {
		return err
	}
	if err := stored.Merge(whole, plan, rubric); err != nil {
		return err
	}
	listed, err := e.Runs()
	var replaced []string
	for _, l := range listed {
		if r := l.Run; !r.Complete && r.ID != whole.ID && slices.ContainsFunc(r.Merged, func(id string) bool { return slices.Contains(whole.Merged, id) }) {
			replaced = append(replaced, r.ID)
		}
	}
	return cmp.Or(err, stored.Delete(replaced))
}
