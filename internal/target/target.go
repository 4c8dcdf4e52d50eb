// Package target runs the system under test and turns what it did into a sample.
package target

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"holdfast/internal/otlp"
	"holdfast/internal/price"
	"holdfast/internal/process"
	"holdfast/internal/record"
	"holdfast/internal/recorder"
	"holdfast/internal/spec"
	"holdfast/internal/suite"
)

// Env is what a target works with.
type Env struct {
	Suite    *suite.Suite
	Recorder *recorder.Recorder
	Prices   *price.Table
	Blobs    record.Blobs
	Log      io.Writer
}

// kind is one way to reach a system. Each registers itself from its own file.
type kind struct {
	name, summary string
	shapes        []any
	settings      []spec.Key // the keys beside it that only some kinds take
	open          func(system *System, value spec.Node) (runner, error)
}

var kinds = map[string]kind{}

func register(k kind) { kinds[k.name] = k }

var commonKeys = []spec.Key{
	{Name: "build", Summary: "A command to run once before any sample, outside the recorder.", Shapes: []any{[]string{}}},
	{Name: "history", Summary: "Whether each turn of a conversation brings all its messages (the default), or only the new one.", Shapes: []any{true}},
	{Name: "user_model", Summary: "The model that plays a simulated user, as PROVIDER:NAME.", Shapes: []any{""}},
}

// Kinds lists every key that `target` takes: the kinds, then their settings.
func Kinds() []spec.Key {
	var keys, settings []spec.Key
	for _, name := range kindNames() {
		keys = append(keys, spec.Key{Name: name, Summary: kinds[name].summary, Shapes: kinds[name].shapes})
		for _, setting := range kinds[name].settings {
			if !slices.Contains(namesOf(settings), setting.Name) {
				settings = append(settings, setting)
			}
		}
	}
	return slices.Concat(keys, settings, commonKeys)
}

func kindNames() []string { return slices.Sorted(maps.Keys(kinds)) }

func namesOf(keys []spec.Key) []string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.Name
	}
	return names
}

// runner is a kind of target, ready to run.
type runner interface {
	// admit waits until the system has room for one more sample. The wait counts toward no time-out or latency.
	admit(ctx context.Context, a *attempt) (seat, error)
	close()
}

// seat is one sample's hold on the system.
type seat interface {
	// ask gives the system the attempt's latest input, and returns all that it gave back.
	ask(ctx context.Context, a *attempt) (record.Value, error)
	release(ctx context.Context, a *attempt)
}

// validator is a runner that can tell, before anything runs, that a case will not work.
type validator interface {
	validate(cases []*record.Case) error
}

// System is the system under test.
type System struct {
	env        Env
	dir        string // the suite's folder, absolute
	fields     *Fields
	build      []string
	runner     runner
	outputs    *outputs // set when nothing runs
	workspaces workspaces
	traces     bool
	receiver   otlp.Receiver
	talk       conversationSettings
}

// New validates the suite's target. It starts nothing.
func New(env Env) (*System, error) {
	if env.Log == nil {
		env.Log = io.Discard
	}
	node := env.Suite.Target
	chosen, err := kindOf(node)
	if err != nil {
		return nil, err
	}
	system := &System{env: env, traces: true}
	var dirErr, fieldsErr, buildErr error
	system.dir, dirErr = filepath.Abs(env.Suite.Dir)
	system.fields, fieldsErr = NewFields(env.Suite.Fields)
	system.build, buildErr = argvOf(node.Get("build"))
	if err := errors.Join(dirErr, fieldsErr, buildErr, node.Get(tracesKey.Name).Decode(&system.traces), system.talk.read(node)); err != nil {
		return nil, err
	}
	if system.runner, err = chosen.open(system, node.Get(chosen.name)); err != nil {
		return nil, err
	}
	return system, nil
}

func kindOf(node spec.Node) (kind, error) {
	var chosen kind
	for _, member := range node.Members() {
		if all := namesOf(Kinds()); !slices.Contains(all, member.Key) {
			return chosen, member.Errorf("unknown key %q in target: %s", member.Key, spec.Suggest(member.Key, all))
		}
		if found, isKind := kinds[member.Key]; isKind && member.Present() {
			if chosen.name != "" {
				return chosen, member.Errorf("target has both %s and %s: keep one", chosen.name, found.name)
			}
			chosen = found
		}
	}
	if chosen.name == "" {
		return chosen, node.Errorf("target needs one of %s, such as `command: [python3, app.py]`", strings.Join(kindNames(), ", "))
	}
	for _, member := range node.Without(append(namesOf(slices.Concat(chosen.settings, commonKeys)), chosen.name)...).Members() {
		if member.Present() {
			return chosen, member.Errorf("%s does not apply to the %s target: remove it", member.Key, chosen.name)
		}
	}
	return chosen, nil
}

func argvOf(node spec.Node) (argv []string, err error) {
	if words := strings.Fields(node.Value.Text()); node.Value.IsString() && len(words) > 1 {
		return nil, node.Errorf("no shell reads a command, so write it as a list: [%s]", strings.Join(words, ", "))
	}
	if err = node.Decode(&argv); err == nil && node.Present() && (len(argv) == 0 || argv[0] == "") {
		err = node.Errorf("a command needs a program, such as [python3, app.py]")
	}
	return argv, err
}

// Validate finds what would stop the cases from running, before any money is spent.
func (s *System) Validate(cases []*record.Case) error {
	if err := s.validateConversations(cases); err != nil {
		return err
	}
	if runner, ok := s.runner.(validator); ok {
		return runner.validate(cases)
	}
	return nil
}

// Build runs the target's `build` command, if it has one.
func (s *System) Build(ctx context.Context) error {
	if s.build == nil {
		return nil
	}
	var output process.Tail
	building, err := process.Start(process.Command{Argv: s.build, Dir: s.dir, Env: s.environ(nil)}, &output, &output)
	if err == nil {
		_ = building.Stdin.Close()
		err = building.Await(ctx)
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	printed := s.env.Recorder.Scrub(output.Take())
	return s.env.Suite.Target.Get("build").Errorf("%s", strings.TrimSpace(fmt.Sprintf("build failed: %v\n%s", err, printed)))
}

// Close ends everything that the system started.
func (s *System) Close() error {
	s.runner.close()
	return errors.Join(s.receiver.Close(), s.workspaces.remove())
}

// environ is our environment, then the suite's `env`, then a case's. The last value of a name counts.
func (s *System) environ(caseEnv map[string]string) []string {
	merged := map[string]string{"PWD": s.dir}
	maps.Copy(merged, s.env.Suite.Env)
	maps.Copy(merged, caseEnv)
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, replaced := merged[name]
		return replaced
	})
	return append(inherited, entries(merged)...)
}

func entries(variables map[string]string) []string {
	list := make([]string, 0, len(variables))
	for name, value := range variables {
		list = append(list, name+"="+value)
	}
	slices.Sort(list)
	return list
}

// resolve makes a path absolute, starting from the suite's folder.
func (s *System) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.dir, path)
}
