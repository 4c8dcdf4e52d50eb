package suite

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/table"
)

// writtenCase is a case as users write it. It gives the keys, their order in messages, and the JSON Schema.
type writtenCase struct {
	ID          string                  `json:"id" doc:"A unique name. Default: the file's name for a lone case, and otherwise a hash of the input."`
	Bucket      string                  `json:"bucket" doc:"high-value, corrected, routine, adversarial, safeguard, incident, or your own."`
	Why         string                  `json:"why" doc:"Why this case is in the suite."`
	Selected    string                  `json:"selected" doc:"The date on which it was chosen."`
	Tags        []string                `json:"tags" doc:"Labels of your own."`
	Meta        record.Value            `json:"meta" doc:"Anything else to keep with the case. The target never sees it."`
	Expectation string                  `json:"expectation" doc:"One sentence that says what must hold of the output."`
	Input       record.Value            `json:"input" doc:"What the target is given: text, or any JSON value."`
	Turns       []writtenTurn           `json:"turns" doc:"The scripted messages of a conversation."`
	User        record.Value            `json:"user" doc:"A simulated user, with a goal and a limit on turns."`
	Evidence    []writtenEvidence       `json:"evidence" doc:"What the system could draw on, when the target does not report it."`
	Files       record.Value            `json:"files" doc:"Files, folders or globs to copy to HOLDFAST_IN, or a mapping from the name there to the file."`
	Env         map[string]string       `json:"env" doc:"Environment variables for this case."`
	Now         string                  `json:"now" doc:"The time to give the target as HOLDFAST_NOW."`
	Tools       map[string]record.Value `json:"tools" doc:"Stubbed replies, by tool."`
	Expected    record.Value            `json:"expected" doc:"A reference value, which a bare equals, contains or routing check uses."`
	Relevant    record.Value            `json:"relevant" doc:"The ids that retrieval should find: a list, or ids with grades."`
	Checks      checkList               `json:"checks" doc:"This case's own checks."`
	Rejects     record.Value            `json:"rejects" doc:"A bad output that the checks must keep failing."`
	Critical    bool                    `json:"critical" doc:"It must pass whatever the baseline did. Default: true for safeguard and incident cases."`
	Contested   bool                    `json:"contested" doc:"People disagree about the right answer."`
	Revised     string                  `json:"revised" doc:"The reason for the latest change to this case."`
	Retired     string                  `json:"retired" doc:"Why this case no longer runs."`
}

type writtenTurn struct {
	Input    record.Value `json:"input" doc:"The user's message."`
	Expected record.Value `json:"expected" doc:"A reference value for the reply."`
	Checks   checkList    `json:"checks" doc:"Checks on the reply."`
}

type checkList []record.Value

// schemaKey names a JSON Schema for editors, and is otherwise ignored.
const schemaKey = "$schema"

var caseKeys = sync.OnceValue(keyNames[writtenCase])

func keyNames[T any]() []string {
	var names []string
	for field := range reflect.TypeFor[T]().Fields() {
		names = append(names, field.Tag.Get("json"))
	}
	return names
}

// caseReader fills cases from one file.
type caseReader struct {
	suite  *Suite
	blobs  record.Blobs
	file   string
	strict bool     // unknown keys are faults
	used   []string // the files that its cases attach or cite
}

// fromMapping reads a case in which every key must be a case key.
func (r *caseReader) fromMapping(node spec.Node) (*record.Case, error) {
	if !node.Value.IsObject() {
		return nil, node.Errorf("a case needs keys such as input and checks, not %s", record.Clip(string(node.Value), 40))
	}
	c := &record.Case{Origin: node.Origin}
	var found faults
	for _, member := range node.Members() {
		switch {
		case !slices.Contains(caseKeys(), member.Key) && member.Key != schemaKey:
			found.add(member.Errorf("unknown key %q: %s", member.Key, spec.Suggest(member.Key, caseKeys())))
		case member.Present():
			found.add(r.set(c, member))
		}
	}
	return c, found.err()
}

func (r *caseReader) set(c *record.Case, member spec.Member) (err error) {
	node := member.Node
	switch member.Key {
	case "id":
		c.ID, err = readID(node)
	case "bucket":
		c.Bucket, err = readText(node)
		c.Bucket = standardBucket(c.Bucket)
	case "why":
		c.Why, err = readText(node)
	case "expectation":
		c.Expectation, err = readText(node)
	case "revised":
		c.Revised, err = readReason(node)
	case "retired":
		c.Retired, err = readReason(node)
	case "selected":
		c.Selected, err = r.readTime(member, time.DateOnly)
	case "now":
		c.Now, err = r.readTime(member, time.RFC3339Nano)
	case "meta":
		c.Meta = node.Value
	case "input":
		c.Input = node.Value
	case "user":
		c.User = node.Value
	case "expected":
		c.Expected = node.Value
	case "relevant":
		c.Relevant = node.Value
	case "rejects":
		c.Rejects = node.Value
	case "tags":
		err = node.Decode(&c.Tags)
	case "checks":
		err = node.Decode(&c.Checks)
	case "tools":
		err = node.Decode(&c.Tools)
	case "critical":
		err = node.Decode(&c.Critical)
	case "contested":
		err = node.Decode(&c.Contested)
	case "env":
		err = errors.Join(node.Decode(&c.Env), validateEnv(node))
	case "turns":
		c.Turns, err = readTurns(node)
	case "files":
		c.Files, err = r.readFiles(node)
	case "evidence":
		c.Evidence, err = readEvidence(node, r.keepEvidence, r.strict)
	}
	return err
}

func readText(node spec.Node) (string, error) {
	if node.Value.IsObject() || node.Value.IsList() {
		return "", node.Decode(new(string))
	}
	return strings.TrimSpace(node.Value.Text()), nil
}

func readID(node spec.Node) (string, error) {
	id, err := readText(node)
	if len(id) > 500 || strings.ContainsFunc(id, func(r rune) bool { return r < ' ' || r == 0x7f }) {
		return "", node.Errorf("an id must be one line of at most 500 bytes, not %q", record.Clip(id, 40))
	}
	return id, err
}

// readReason refuses a bare yes, since the point of the key is the reason.
func readReason(node spec.Node) (string, error) {
	reason, err := readText(node)
	switch strings.ToLower(reason) {
	case "false", "no":
		return "", nil
	case "true", "yes":
		return "", node.Errorf("write the reason here, not %s", reason)
	}
	return reason, err
}

// Buckets lists the buckets that holdfast gives a meaning to.
var Buckets = []string{"high-value", "corrected", "routine", "adversarial", "safeguard", "incident"}

// standardBucket keeps "Safeguard" from quietly becoming a bucket whose cases are not critical.
func standardBucket(name string) string {
	folded := table.Fold(name)
	for _, bucket := range Buckets {
		if table.Fold(bucket) == folded {
			return bucket
		}
	}
	return name
}

func (r *caseReader) readTime(member spec.Member, layout string) (string, error) {
	parsed, err := table.ParseTime(member.Value.Text(), r.suite.tables.Dates)
	if err != nil {
		return "", member.Errorf("%s: %v", member.Key, err)
	}
	return parsed.Format(layout), nil
}

func validateEnv(node spec.Node) error {
	for _, variable := range node.Members() {
		if variable.Key == "" || strings.ContainsAny(variable.Key, "=\x00") {
			return variable.Errorf("%q cannot be the name of an environment variable", variable.Key)
		}
	}
	return nil
}

func readTurns(node spec.Node) ([]record.Turn, error) {
	var turns []record.Turn
	for _, item := range node.Items() {
		turn := writtenTurn{Input: item.Value}
		if item.Value.IsObject() {
			turn.Input = ""
			if err := item.Decode(&turn); err != nil {
				return nil, err
			}
		}
		if turn.Input.IsNull() {
			return nil, item.Errorf("this turn needs an input")
		}
		turns = append(turns, record.Turn{Input: turn.Input, Expected: turn.Expected, Checks: turn.Checks})
	}
	return turns, nil
}

// contentID names a case by what the system is given, so that the name survives sorting and inserted rows.
func contentID(c *record.Case) string {
	given := string(c.Input.Canonical())
	if len(c.Turns)+len(c.Evidence)+len(c.Files)+len(c.Env)+len(c.Tools)+len(c.User)+len(c.Now) > 0 {
		given = c.Stimulus()
		for _, item := range c.Evidence {
			given += "\n" + item.ID
		}
	}
	return "case-" + record.Hash([]byte(given))[:10]
}
