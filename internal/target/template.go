package target

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nikolalohinski/gonja/v2/config"
	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/nikolalohinski/gonja/v2/loaders"
	"github.com/nikolalohinski/gonja/v2/nodes"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// template is Jinja text, compiled once. Values are only ever printed into it, never read as a template.
type template struct {
	source string
	jinja  *exec.Template
	plain  []piece // set when it only prints variables, which needs no interpreter
}

// piece is literal text, or a variable and the keys that lead into it.
type piece struct {
	text string
	keys []string
}

func compileTemplate(source string) (*template, error) {
	settings := config.New()
	settings.StrictUndefined = true
	// A loader that holds nothing else keeps `include` away from the disk.
	loader := loaders.MustNewMemoryLoader(map[string]string{"/template": source})
	jinja, err := exec.NewTemplate("/template", settings, loader, jinjaEnvironment())
	if err != nil {
		if cause := errors.Unwrap(err); cause != nil {
			err = cause
		}
		return nil, fmt.Errorf("the template is not valid Jinja: %s", record.Clip(err.Error(), 200))
	}
	return &template{source, jinja, plainPieces(jinja.Root().Nodes)}, refusePercentFormat(source, settings)
}

func plainPieces(all []nodes.Node) []piece {
	pieces := []piece{}
	for _, node := range all {
		if data, ok := node.(*nodes.Data); ok && *data == (nodes.Data{Data: data.Data}) {
			pieces = append(pieces, piece{text: data.Data.Val})
		} else if output, ok := node.(*nodes.Output); ok && output.Condition == nil && keysOf(output.Expression) != nil {
			pieces = append(pieces, piece{keys: keysOf(output.Expression)})
		} else {
			return nil
		}
	}
	return pieces
}

func keysOf(node nodes.Node) []string {
	switch node := node.(type) {
	case *nodes.Name:
		return []string{node.Name.Val}
	case *nodes.GetAttribute:
		if keys := keysOf(node.Node); keys != nil && node.Attribute != "" {
			return append(keys, node.Attribute)
		}
	}
	return nil
}

// scope is the variables that a template can use.
type scope map[string]record.Value

func (s scope) lookup(keys []string) record.Value {
	value := s[keys[0]]
	for _, key := range keys[1:] {
		value = spec.Node{Value: value}.Get(key).Value
	}
	return value
}

func (t *template) render(variables scope) (string, error) {
	if text, ok := t.renderPlain(variables); ok {
		return text, nil
	}
	return t.interpret(variables)
}

// renderValue is render, except that a template which is one variable and nothing else gives that value, whatever its type.
func (t *template) renderValue(variables scope) (record.Value, error) {
	if len(t.plain) == 1 && t.plain[0].keys != nil {
		if value := variables.lookup(t.plain[0].keys); value != "" {
			return value, nil
		}
	}
	text, err := t.render(variables)
	return record.String(text), err
}

func (t *template) renderPlain(variables scope) (string, bool) {
	var text strings.Builder
	for _, piece := range t.plain {
		if piece.keys != nil {
			value := variables.lookup(piece.keys)
			if value.IsNull() || value == "true" || value == "false" {
				return "", false
			}
			piece.text = value.Text()
		}
		text.WriteString(piece.text)
	}
	return text.String(), t.plain != nil
}

var undefinedName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`evaluate name "([^"]*)"$|(?:attribute|item) '+([^']*)'+ not found$`)
})

var failedLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` at line \d+`) })

func (t *template) interpret(variables scope) (text string, err error) {
	defer func() {
		// The library panics on some mistakes, such as a remainder by zero.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the template failed: %v", cause)
		}
	}()
	data := map[string]any{}
	for name, value := range variables {
		if value != "" && strings.Contains(t.source, name) {
			data[name] = jinjaValue(value)
		}
	}
	if text, err = t.jinja.ExecuteToString(exec.NewContext(data)); err == nil {
		return text, nil
	}
	switch match := undefinedName().FindStringSubmatch(err.Error()); {
	case match == nil:
		// The library quotes the whole expression, and the values in it, before it gives the cause.
		line, message := failedLine().FindString(err.Error()), err.Error()
		return "", fmt.Errorf("the template failed%s: %s", line, record.Clip(message[strings.LastIndex(message, ": ")+2:], 300))
	case match[1] == "":
		return "", fmt.Errorf("the template reads the key %q, which is missing: add it, or use `| default(…)`", match[2])
	default:
		known := slices.DeleteFunc(slices.Sorted(maps.Keys(variables)), func(name string) bool { return variables[name] == "" })
		return "", fmt.Errorf("unknown variable %q in the template: %s", match[1], spec.Suggest(match[1], known))
	}
}

// scope gives templates the input, each key of it by name, and the parts of the case that a system may see.
func (a *attempt) scope(input record.Value) scope {
	variables := scope{"input": input, "meta": a.Case.Meta, "now": record.String(a.sample.Now)}
	if a.Case.Evidence != nil {
		variables["evidence"] = record.ValueOf(a.Case.Evidence)
	}
	for _, member := range (spec.Node{Value: input}).Members() {
		if member.Key != "input" {
			variables[member.Key] = member.Value
		}
	}
	return variables
}

// validateEach tries something on every case that will run, and reports the first failure with how many share it.
func validateEach(system *System, cases []*record.Case, try func(*attempt) error) error {
	var first error
	failed := 0
	for _, c := range cases {
		if c.Retired != "" {
			continue
		}
		job := Job{Case: c, Now: "2000-01-01T00:00:00Z"}
		a := &attempt{Job: job, system: system, input: c.Input, sample: &record.Sample{Now: job.now()}}
		if isConversation(c) {
			a.say(firstMessage(c))
		}
		if err := try(a); err != nil {
			if failed++; first == nil {
				first = fmt.Errorf("%w (case %s", err, c.ID)
			}
		}
	}
	switch failed {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("%w)", first)
	}
	return fmt.Errorf("%w and %d more)", first, failed-1)
}
