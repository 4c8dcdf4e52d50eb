package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/suite"
	"holdfast/internal/upkeep"
)

// Pick proposes so many cases a bucket from production, less the drafts that the bucket already has.
func (e *Engine) Pick(each int, options WriteOptions) (*NewCases, error) {
	if !e.HasStore() {
		return nil, ErrNoItems
	}
	u, release, err := e.editing()
	if err != nil {
		return nil, err
	}
	defer release()
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	w, err := u.newWriter("picked.yaml", options)
	if err != nil {
		return nil, err
	}
	wanted := map[string]int{}
	for _, bucket := range upkeep.Picked {
		drafts := slices.DeleteFunc(slices.Clone(u.Cases), func(c *record.Case) bool { return c.Bucket != bucket || !suite.IsDraft(c) })
		wanted[bucket] = max(0, each-len(drafts))
	}
	choices, warnings, err := upkeep.Pick(stored.Items(), wanted, u.All(), time.Now())
	if err != nil {
		return nil, err
	}
	w.Warnings = warnings
	for _, choice := range choices {
		item, err := stored.Item(choice.Item)
		if item == nil {
			return nil, cmp.Or(err, fmt.Errorf("item %q has gone: try again", choice.Item))
		}
		c := u.caseOf(item)
		c.Bucket, c.Why, c.Expectation = choice.Bucket, choice.Why, suite.Unwritten
		if _, err := w.add(c, stored); err != nil {
			return nil, err
		}
	}
	return &w.NewCases, w.write("Chosen from production. Write each expectation: one sentence that says what must hold of the output.")
}

// caseOf also takes an answer that nobody objected to as the expected one, if the suite's checks cannot do without.
func (u *Upkeep) caseOf(item *record.Item) *record.Case {
	c := upkeep.CaseOf(item)
	for _, step := range u.common {
		trial := *c
		trial.Expectation = suite.Unwritten
		if c.Expected != "" || item.Outcome.Failed() || step.Accepts(&trial) {
			continue
		}
		trial.Expected = item.Answer()
		if _, routes := step.RoleOf(item.Route); routes && item.Route != "" {
			trial.Expected = record.String(item.Route)
		}
		if step.Accepts(&trial) {
			c.Expected = trial.Expected
		}
	}
	return c
}

// AddOptions says what to make a case of, and what to put in it.
type AddOptions struct {
	WriteOptions
	Name     string // of a production item or, failing that or with Run, of a case of a run
	Run      string
	Sample   *int // by default the first that failed
	Incident bool

	ID, Bucket, Why, Expectation string
	Expected                     record.Value
	Checks                       []record.Value
}

// AddCase makes a case from a production item or a stored sample.
func (e *Engine) AddCase(ctx context.Context, options AddOptions) (*NewCases, error) {
	u, release, err := e.editing()
	if err != nil {
		return nil, err
	}
	defer release()
	options.Incident = options.Incident || options.Bucket == upkeep.Incident
	w, err := u.newWriter(map[bool]string{false: "added.yaml", true: "incidents.yaml"}[options.Incident], options.WriteOptions)
	if err != nil {
		return nil, err
	}
	c, output, err := e.source(u, options)
	if err != nil {
		return nil, err
	}
	if _, unused := u.find(options.ID); unused == nil {
		return nil, fmt.Errorf("there is already a case %q: choose another --id", options.ID)
	}
	c.ID, c.Bucket, c.Why = cmp.Or(options.ID, c.ID), cmp.Or(options.Bucket, c.Bucket), cmp.Or(options.Why, c.Why)
	c.Expectation, c.Expected = cmp.Or(options.Expectation, c.Expectation), cmp.Or(options.Expected, c.Expected)
	c.Checks, c.Revised = slices.Concat(c.Checks, options.Checks), ""
	if options.Incident || c.Bucket == upkeep.Incident {
		if output == "" {
			return nil, fmt.Errorf("%s has no output to pin: add it with `holdfast production add FILE --map output=COLUMN`", options.Name)
		}
		c.Bucket, c.Rejects, c.Critical = upkeep.Incident, output, nil
		if c.Expected == output && options.Expected == "" {
			c.Expected = ""
		}
	}
	stored, err := e.Store()
	if err != nil {
		return nil, err
	}
	if c, err = w.add(c, stored); err != nil {
		return nil, err
	}
	if err := w.review(ctx, c, stored); err != nil {
		return nil, err
	}
	return &w.NewCases, w.write("Made from production items and stored samples.")
}

// source finds what a case is made of, and the output that came of it.
func (e *Engine) source(u *Upkeep, options AddOptions) (*record.Case, record.Value, error) {
	stored, err := e.Store()
	if err != nil {
		return nil, "", err
	}
	item, err := stored.Item(options.Name)
	if err != nil {
		return nil, "", err
	}
	if item == nil || options.Run != "" {
		c, output, err := e.storedSample(options)
		if err != nil && options.Run == "" {
			err = fmt.Errorf("no production item has the id %q, nor does the last run have a sample of it: add its export with `holdfast production add FILE`", options.Name)
		}
		return c, output, err
	}
	if item.Given() == "" {
		return nil, "", fmt.Errorf("item %q has no input: add its export again with --map input=COLUMN", item.ID)
	}
	if at := slices.IndexFunc(u.Cases, func(c *record.Case) bool { return upkeep.ItemOf(c) == item.ID }); at >= 0 && options.ID == "" &&
		(!options.Incident || u.Cases[at].Rejects != "") {
		return nil, "", fmt.Errorf("item %q is already the case %q: to add it again, give the new one an --id", item.ID, u.Cases[at].ID)
	}
	c := u.caseOf(item)
	c.Bucket, c.Why = upkeep.Routine, "From production on "+item.Time.Format(time.DateOnly)
	if item.Outcome.Failed() {
		c.Bucket, c.Why = upkeep.Corrected, c.Why+", where its outcome was "+string(item.Outcome)
	}
	return c, item.Answer(), nil
}

func (e *Engine) storedSample(options AddOptions) (*record.Case, record.Value, error) {
	from, err := e.Resolve(cmp.Or(options.Run, Last))
	if err != nil {
		return nil, "", err
	}
	graded, err := e.Load(from)
	if err != nil {
		return nil, "", err
	}
	for found, err := range graded.Walk(options.Name) {
		at := slices.IndexFunc(found.Graded, func(g record.Graded) bool {
			if options.Sample != nil {
				return g.Sample.Index == *options.Sample
			}
			return g.Sample.Output != "" && g.Grade != nil && g.Grade.Status == record.Fail
		})
		if err != nil || len(found.Graded) == 0 || at < 0 && options.Sample != nil {
			return nil, "", cmp.Or(err, fmt.Errorf("run %s has no such sample of %q: see `holdfast show %[1]s %[2]s`", from.ID, options.Name))
		}
		c, sample := *found.Case, found.Graded[max(at, 0)].Sample
		c.Why, c.Rejects = fmt.Sprintf("From sample %d of %s in run %s", sample.Index, c.ID, from.ID), ""
		if c.ID += map[bool]string{true: "-incident"}[options.Incident]; sample.Evidence != nil {
			c.Evidence = sample.Evidence
		}
		return &c, sample.Output, nil
	}
	return nil, "", fmt.Errorf("run %s has no case %q: see `holdfast show %[1]s`", from.ID, options.Name)
}
