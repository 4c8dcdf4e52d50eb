package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"holdfast/internal/document"
	"holdfast/internal/draft"
	"holdfast/internal/grade"
	"holdfast/internal/ladder"
	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/suite"
)

// DraftOptions says what to hold one draft against. Paths are from the working directory.
type DraftOptions struct {
	File     string
	Evidence []string // files and folders
	Template string
	Input    string // the brief that the writer was given
	Judge    string // a model
	MinLevel string
	// Annotated is where a copy with comments goes. An earlier copy there is no evidence.
	Annotated string
}

// DraftGrade is one draft's place on the ladder, with every verdict behind it in Checks.
type DraftGrade struct {
	File   string        `json:"file"`
	Status record.Status `json:"status"`
	ladder.Account
	Evidence  []string `json:"evidence"`
	Suite     string   `json:"suite,omitzero"` // the holdfast.yaml whose rules were used
	JudgeCost *float64 `json:"judge_cost,omitzero"`
	Warnings  []string `json:"warnings"`

	content []byte
	doc     *document.Document
}

// draftChecks are the kinds of a suite's checks that need nothing but a document and its evidence.
var draftChecks = []string{
	"figures", "consistent", "current", "authoritative", "cites", "claims", "coverage", "terms", "specific", "repetition", "leftovers",
	"unchanged", "measurements", "ladder",
}

// GradeDraft places one file on the ladder, and stores nothing. In a suite's folder it follows that suite's rules.
func (e *Engine) GradeDraft(ctx context.Context, o DraftOptions) (result *DraftGrade, err error) {
	result = &DraftGrade{File: o.File}
	if result.content, err = document.Load(o.File); err != nil {
		return nil, err
	}
	if result.doc, err = document.Read(o.File, result.content, document.Options{Cache: userCache{}}); err != nil {
		return nil, err
	}
	loaded, err := e.optionalSuite()
	if err != nil {
		return nil, err
	} else if loaded.Root.Present() {
		result.Suite = filepath.Join(loaded.Dir, suite.FileName)
	}
	blobs := &record.Memory{}
	hash, _ := blobs.Put(result.content)
	c := &record.Case{ID: o.File}
	if o.Input != "" {
		c.Input = record.String(o.Input)
	}
	if c.Evidence, result.Warnings, err = gatherEvidence(o, hash, blobs); err != nil {
		return nil, err
	}
	for _, item := range c.Evidence {
		result.Evidence = append(result.Evidence, item.ID)
	}
	grader, err := e.draftGrader(loaded, c, o, services{blobs: blobs, cache: userCache{}})
	if err != nil {
		return nil, err
	}
	graded, err := grader.Grade(ctx, c, &record.Sample{Case: c.ID, State: record.Done, File: &record.File{Name: filepath.Base(o.File), Hash: hash}})
	if err != nil {
		return nil, err
	}
	return result, result.take(graded)
}

func (r *DraftGrade) take(graded *record.Grade) error {
	placed := graded.Checks[len(graded.Checks)-1]
	if placed.Detail == "" {
		return fmt.Errorf("cannot place %s on the ladder: %s", r.File, placed.Reason)
	}
	if err := placed.Detail.Decode(&r.Account); err != nil {
		return err
	}
	r.Status, r.Checks = placed.Status, append(r.Checks, graded.Checks[:len(graded.Checks)-1]...)
	if len(graded.Calls) > 0 {
		r.JudgeCost = record.CostOf(graded.Calls, record.ByJudge)
	}
	if placed.Warning != "" {
		r.Warnings = append(r.Warnings, placed.Warning)
	}
	return nil
}

// optionalSuite reads the folder's holdfast.yaml, and stands an empty suite in for a missing one.
func (e *Engine) optionalSuite() (*suite.Suite, error) {
	if _, err := os.Stat(e.Dir); err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(e.Dir, suite.FileName)); err != nil {
		return &suite.Suite{Dir: e.Dir}, nil
	}
	return e.Suite()
}

func (e *Engine) draftGrader(loaded *suite.Suite, c *record.Case, o DraftOptions, with services) (*grade.Grader, error) {
	p, err := e.prepare(loaded, with)
	if err != nil {
		return nil, err
	}
	with.recorded = e.acceptedJudgeCalls(p)
	env := p.checkEnv(with)
	if o.Judge != "" {
		env.Sections["judge"] = withKey(env.Sections["judge"], "model", record.String(o.Judge))
	}
	if o.Template != "" {
		if _, err := e.Template(o.Template); err != nil {
			return nil, err
		}
		path, err := filepath.Abs(o.Template)
		if err != nil {
			return nil, err
		}
		env.Sections["template"] = spec.Node{Value: record.String(path)}
	}
	c.Checks = draftChecksOf(loaded.Checks, o)
	grader, err := grade.New(spec.Node{}, []*record.Case{c}, env)
	if err != nil && loaded.Root.Present() {
		// The checks were rewritten, so only the suite's own can give a fault its line.
		if _, located := grade.New(loaded.Checks, nil, p.checkEnv(with)); located != nil {
			err = located
		}
	}
	return grader, err
}

// acceptedJudgeCalls finds a judge's verdict in the baseline, if there is one, which it reads when first asked.
func (e *Engine) acceptedJudgeCalls(p *Project) func(hash string) (record.Call, bool) {
	load := sync.OnceValue(func() *judgeCalls {
		judged := &judgeCalls{}
		accepted, err := e.Baseline()
		if err != nil {
			return judged
		}
		for _, id := range accepted.Cases() {
			if entry, _ := accepted.Entry(id); entry != nil {
				for _, graded := range entry.Samples {
					judged.add(p, graded.Grade)
				}
			}
		}
		return judged
	})
	return func(hash string) (record.Call, bool) { return load().find(hash) }
}

// draftChecksOf keeps the suite's checks of a whole document, and adds those that every draft gets.
func draftChecksOf(written spec.Node, o DraftOptions) []record.Value {
	var checks []record.Value
	var placing spec.Node
	always := []string{"leftovers", "repetition"}
	for _, item := range written.Items() {
		at := slices.IndexFunc(draftChecks, func(kind string) bool { return item.Value.Text() == kind || item.Get(kind).Value != "" })
		if at < 0 || item.Get("at").Present() || item.Get("not").Present() {
			continue
		}
		kind := draftChecks[at]
		if value := item.Get(kind); o.Template != "" && value.Value.IsObject() {
			item = withKey(item, kind, value.Without("template", "questions").Value)
		} else if o.Template != "" && value.Present() && (kind == "coverage" || kind == "leftovers") {
			item = withKey(item, kind, "null")
		}
		if kind == "ladder" {
			placing = item.Get(kind)
			continue
		}
		checks, always = append(checks, item.Value), slices.DeleteFunc(always, func(other string) bool { return other == kind })
	}
	for _, kind := range always {
		checks = append(checks, record.String(kind))
	}
	if o.MinLevel != "" {
		if placing.Value.IsList() {
			placing = withKey(spec.Node{}, "levels", placing.Value)
		}
		placing = withKey(placing, "min_level", record.String(o.MinLevel))
	}
	return append(checks, withKey(spec.Node{}, "ladder", placing.Value).Value)
}

func withKey(node spec.Node, key string, value record.Value) spec.Node {
	members := append(node.Without(key).Members(), spec.Member{Key: key, Node: spec.Node{Value: value}})
	return spec.Node{Value: spec.Object(members), Origin: node.Origin}
}

// Template reads the questions of a template.
func (e *Engine) Template(path string) (*draft.Template, error) {
	content, err := document.Load(path)
	if err != nil {
		return nil, err
	}
	return draft.ReadTemplate(path, content, document.Options{Cache: userCache{}})
}

// Annotated returns a docx copy of the draft with its level and each finding as a Word comment.
func (r *DraftGrade) Annotated() ([]byte, error) {
	summary := fmt.Sprintf("Level %d (%s).", r.Level, r.Name)
	if len(r.WhyNotHigher) > 0 {
		summary += fmt.Sprintf(" Not on level %d: %s.", r.Level+1, strings.Join(r.WhyNotHigher, "; "))
	}
	remarks := []document.Remark{{Text: summary}}
	for _, verdict := range r.Checks {
		for _, finding := range verdict.Findings {
			span := document.Span{Start: r.doc.Offset(finding.Start), End: r.doc.Offset(finding.End)}
			remarks = append(remarks, document.Remark{Span: span, Text: verdict.Name + ": " + finding.Message})
		}
	}
	annotated, err := document.Annotate(r.content, r.doc, remarks)
	if err != nil {
		return nil, fmt.Errorf("cannot annotate %s: %w", r.File, err)
	}
	return annotated, nil
}
