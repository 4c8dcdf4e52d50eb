package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"holdfast/internal/grade"
	"holdfast/internal/production"
	"holdfast/internal/record"
	"holdfast/internal/run"
	"holdfast/internal/spec"
	"holdfast/internal/store"
	"holdfast/internal/suite"
)

const productionKey = "production"

func init() {
	registerSection(spec.Key{Name: productionKey, Summary: "What production exports call each column and outcome.", Shapes: []any{production.Mapping{}}})
}

// ErrNoItems means that no export has been added here.
var ErrNoItems = errors.New("there are no production items yet: add an export with `holdfast production add FILE`")

// prepared reads holdfast.yaml without its target or cases. History comes before a suite, so the file need not exist.
func (e *Engine) prepared() (*Project, error) {
	loaded, err := e.Suite()
	if errors.Is(err, suite.ErrNoSuite) {
		loaded, err = suite.Empty(e.Dir), nil
	}
	if err != nil {
		return nil, err
	}
	return e.prepare(loaded, inMemory())
}

// suiteGrader builds the checks that every case gets, with no case to hold them to.
func (p *Project) suiteGrader(checks spec.Node, with services) (*grade.Grader, []grade.Step, error) {
	grader, err := grade.New(checks, nil, p.checkEnv(with))
	if err != nil {
		return nil, nil, err
	}
	steps, err := grader.Steps(&record.Case{})
	return grader, steps, err
}

func inMemory() services {
	return services{blobs: &record.Memory{}, cache: &record.Memory{}, offline: true}
}

// Trend counts production by week, and tests whether any rate has risen.
func (e *Engine) Trend() (*production.Trend, error) {
	var h production.History
	if !e.HasStore() {
		return production.Summarize(h), nil
	}
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	if h.Counts, err = stored.ItemCounts(); err != nil {
		return nil, err
	}
	if h.Grades, err = stored.ItemGrades(""); err != nil {
		return nil, err
	}
	if h.Releases, h.Gates, err = e.releasesAndGates(stored); err != nil {
		return nil, err
	}
	classify := sync.OnceValues(e.routeClasses)
	h.RouteClass = func(route string) string {
		class, unread := classify()
		if err = unread; err != nil {
			return ""
		}
		return class(route)
	}
	trend := production.Summarize(h)
	return trend, err
}

// routeClasses asks the suite's routing check which routes clarify and which fall back.
func (e *Engine) routeClasses() (func(route string) string, error) {
	p, err := e.prepared()
	if err != nil {
		return nil, err
	}
	_, steps, err := p.suiteGrader(p.Suite.Checks, inMemory())
	return func(route string) string {
		for _, step := range steps {
			if role, routes := step.RoleOf(route); routes {
				return string(role)
			}
		}
		class, _, _ := strings.Cut(strings.ToLower(route), ":")
		return class
	}, err
}

func (e *Engine) releasesAndGates(stored *store.Store) (releases []production.Release, gates []production.Gate, err error) {
	accepts, err := stored.Events(store.Accepted)
	if err != nil {
		return nil, nil, err
	}
	for _, event := range accepts {
		releases = append(releases, production.Release{Run: event.Run, Time: event.Happened})
	}
	// A colleague's release arrives through git. A baseline that cannot be read is for the gate to report.
	if accepted, _ := e.Baseline(); accepted != nil {
		for _, recording := range accepted.Recordings {
			made, err := time.Parse(time.RFC3339, recording.Now)
			if err == nil && !slices.ContainsFunc(releases, func(r production.Release) bool { return r.Run == recording.Run }) {
				releases = append(releases, production.Release{Run: recording.Run, Time: made})
			}
		}
	}
	slices.SortStableFunc(releases, func(a, b production.Release) int { return a.Time.Compare(b.Time) })
	gated, err := stored.Events(store.Gated)
	for _, event := range gated {
		gates = append(gates, production.Gate{Time: event.Happened, Ship: event.OK})
	}
	return releases, gates, err
}

// SampleOptions says how much of production to grade.
type SampleOptions struct {
	Items   int
	Since   time.Time
	MaxCost *float64
}

// GradeProduction applies the suite's reference-free checks to items that they have not yet graded. When ctx is
// cancelled, what was finished is kept.
func (e *Engine) GradeProduction(ctx context.Context, options SampleOptions) (*production.Grading, error) {
	if _, err := e.Suite(); err != nil || !e.HasStore() {
		return nil, cmp.Or(err, ErrNoItems)
	}
	result := &production.Grading{}
	p, grader, err := e.referenceFree(result)
	if err != nil {
		return nil, err
	}
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	earlier, err := stored.ItemGrades(grader.Rubric.Version)
	if err != nil {
		return nil, err
	}
	sample, err := production.Sample(stored.Items(), earlier, options.Items, options.Since)
	if err != nil {
		return nil, err
	}
	if len(sample) == 0 && !slices.ContainsFunc(earlier, func(g record.ItemGrade) bool { return g.Week >= record.WeekOf(options.Since) }) {
		return nil, errors.New("no production item in that time has an output to grade: add an export with `holdfast production add FILE --map output=COLUMN`")
	}
	budget := run.NewBudget(options.MaxCost)
	e.Progress.Start("Grading", len(sample))
	err = run.Each(ctx, p.Suite.Concurrency, slices.Values(sample), func(ctx context.Context, id string) error {
		item, err := stored.Item(id)
		if item == nil || !budget.Admit() {
			return err
		}
		c, delivered := item.AsSample()
		graded, err := grader.Grade(ctx, c, delivered)
		if err != nil {
			budget.Spend()
			return err
		}
		budget.Spend(graded.Calls)
		e.Progress.Step(graded.Status)
		result.Add(item, graded)
		return nil
	})
	e.Progress.Stop()
	// Saving an earlier grade again makes this the rubric that the weekly report shows.
	grades := slices.Concat(earlier[:min(1, len(earlier))], result.Finish(len(sample), budget.Stopped()))
	return result, errors.Join(err, stored.SaveItemGrades(result.Rubric, grades))
}

// referenceFree builds the suite's checks that need nothing but a production item, and notes the others in result.
func (e *Engine) referenceFree(result *production.Grading) (*Project, *grade.Grader, error) {
	p, err := e.prepared()
	if err != nil {
		return nil, nil, err
	}
	stored, err := e.Store()
	if err != nil {
		return nil, nil, err
	}
	_, steps, err := p.suiteGrader(p.Suite.Checks, inMemory())
	if err != nil {
		return nil, nil, err
	}
	var kept []record.Value
	var reasons []string
	for i, node := range p.Suite.Checks.Items() {
		if needs := steps[i].NeedsBeyondItem(); needs != "" {
			result.LeftOut = append(result.LeftOut, production.LeftOut{Check: steps[i].Name, Needs: needs})
			reasons = append(reasons, fmt.Sprintf(" (%s needs %s)", steps[i].Name, needs))
		} else {
			kept, result.Checks = append(kept, named(node, steps[i].Name)), append(result.Checks, steps[i].Name)
		}
	}
	if len(kept) == 0 {
		return nil, nil, p.Suite.Checks.Errorf("no check in holdfast.yaml can grade a production item%s: add one that needs no reference, such as `json`, `figures` or `judge: …`",
			strings.Join(reasons, ""))
	}
	grader, _, err := p.suiteGrader(spec.Node{Value: record.ValueOf(kept)}, services{blobs: stored, cache: stored})
	if err == nil {
		result.Rubric = grader.Rubric.Version
	}
	return p, grader, err
}

// named gives a check a name, so that it keeps the one that it has among all the suite's.
func named(check spec.Node, name string) record.Value {
	members := check.Without("name").Members()
	if check.Value.IsString() {
		members = []spec.Member{{Key: check.Value.Text()}}
	}
	return spec.Object(append(members, spec.Member{Key: "name", Node: spec.Node{Value: record.String(name)}}))
}
