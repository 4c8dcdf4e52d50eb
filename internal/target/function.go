package target

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"holdfast/internal/spec"
)

var interpreterKey = spec.Key{
	Name: "interpreter", Summary: "The command that runs Python or Node, such as [uv, run, python] or [node, --import, tsx].", Shapes: []any{[]string{}},
}

// function is a target written as FILE:NAME, which an adapter serves as a worker.
type function struct {
	node         spec.Node
	source, name string
	interpreter  []string // nil for the default
}

func parseFunction(system *System, value spec.Node, example string) (f function, err error) {
	written := value.Value.Text()
	colon := strings.LastIndexByte(written, ':')
	if !value.Value.IsString() || colon < 1 || colon == len(written)-1 || strings.ContainsAny(written[colon:], `/\`) {
		return f, value.Errorf("name a file and a function in it, such as %s", example)
	}
	f = function{node: value, source: written[:colon], name: written[colon+1:]}
	f.interpreter, err = argvOf(system.env.Suite.Target.Get(interpreterKey.Name))
	return f, err
}

// needFile reports a source file that is missing, unless `build` may yet make it.
func (f function) needFile(system *System) error {
	if _, err := os.Stat(system.resolve(f.source)); err != nil && system.build == nil {
		return f.node.Errorf("there is no file %s in %s", f.source, cmp.Or(system.env.Suite.Dir, "."))
	}
	return nil
}

func (f function) argv(defaultInterpreter string, adapter ...string) []string {
	interpreter := f.interpreter
	if interpreter == nil {
		interpreter = []string{defaultInterpreter}
	}
	return slices.Concat(interpreter, adapter, []string{f.source, f.name})
}
