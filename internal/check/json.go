package check

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:    "json",
		Summary: "The output is JSON, and fits a JSON Schema if one is given.",
		Example: "json: {schema: quote.schema.json}",
		Shapes:  []any{"", jsonOptions{}},
		New:     newJSON,
	})
}

type jsonOptions struct {
	Schema spec.Node `json:"schema" doc:"A JSON Schema, or the file that holds it."`
}

type jsonCheck struct {
	schema   *jsonschema.Schema
	expected string
}

func newJSON(value spec.Node, env *Env) (Checker, error) {
	var options jsonOptions
	if value.Get("type").Present() {
		options.Schema = value
	} else if err := decodeEither(value, &options, &options.Schema); err != nil {
		return nil, err
	}
	written := options.Schema
	if !written.Present() || written.Value == "true" {
		return &jsonCheck{expected: "JSON"}, nil
	}
	if !written.Value.IsString() && !written.Value.IsObject() {
		return nil, written.Errorf("json takes a schema or its file, not %s; for the opposite check, add `not: true`", shown(written.Value))
	}
	check, err := Shared(env, "schema "+string(written.Value), func() (*jsonCheck, error) { return compileSchema(written.Value, env.Files) })
	if err != nil {
		return nil, written.Errorf("%s", schemaFault(err))
	}
	return check, nil
}

// schemaRoot stands for the suite's folder. It is deep, so that a path can climb out of it with "../".
const schemaRoot = "file:///1/2/3/4/5/6/7/suite/"

// schemaFiles loads a schema, and each file that it refers to, as part of the rubric.
type schemaFiles struct{ Files }

func (f schemaFiles) Load(address string) (any, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "file" {
		return nil, errors.New("schemas are never fetched: save it in the suite and refer to the file")
	}
	name, err := filepath.Rel(strings.TrimPrefix(schemaRoot, "file://"), parsed.Path)
	if err != nil {
		return nil, err
	}
	return f.read(filepath.ToSlash(name))
}

func (f schemaFiles) read(name string) (any, error) {
	content, err := f.Read(name)
	if err != nil {
		return nil, err
	}
	node, err := spec.Parse(name, content)
	return node.Value.Any(), err
}

func compileSchema(written record.Value, files Files) (check *jsonCheck, err error) {
	compiler, loader := jsonschema.NewCompiler(), schemaFiles{files}
	compiler.AssertFormat()
	compiler.UseLoader(loader)
	name, document := "the schema", written.Any()
	if written.IsString() {
		name = written.Text()
		if document, err = loader.read(name); err != nil {
			return nil, err
		}
	}
	address := (&url.URL{Scheme: "file", Path: path.Join(strings.TrimPrefix(schemaRoot, "file://"), filepath.ToSlash(name))}).String()
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	check = &jsonCheck{expected: "JSON that fits " + name}
	check.schema, err = compiler.Compile(address)
	return check, err
}

func schemaFault(err error) string {
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if faults := violations(invalid.Err); len(faults) > 0 {
			return "this is not a valid JSON Schema: " + faults[0]
		}
	}
	return record.Clip(strings.ReplaceAll(err.Error(), schemaRoot, ""), 2*shownLength)
}

// violations lists what a validation found, in a stable order.
func violations(err error) (faults []string) {
	fault, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return nil
	}
	for _, cause := range fault.Causes {
		faults = append(faults, violations(cause)...)
	}
	if len(faults) == 0 {
		place := strings.Join(append([]string{"$"}, fault.InstanceLocation...), ".")
		return []string{place + ": " + record.Clip(fault.ErrorKind.LocalizedString(message.NewPrinter(language.English)), shownLength)}
	}
	slices.Sort(faults)
	return slices.Compact(faults)
}

const maxSchemaFindings = 20

func (c *jsonCheck) Check(_ context.Context, s *Subject) record.Verdict {
	value, err := s.Value, error(nil)
	if s.Picked && c.schema != nil {
		value = structured(value)
	} else if value.IsString() || value == "" {
		value, err = record.ParseValue([]byte(value.Text()))
	}
	if err != nil {
		verdict := compared(false, c.expected, shown(s.Value))
		if strings.HasPrefix(strings.TrimSpace(s.Text()), "```") {
			verdict.Reason = "expected JSON, got a Markdown code fence: " + verdict.Actual
		}
		return verdict
	}
	var faults []string
	if c.schema != nil {
		faults = violations(c.schema.Validate(value.Any()))
	}
	verdict := compared(len(faults) == 0, c.expected, shown(value))
	for _, fault := range faults[:min(len(faults), maxSchemaFindings)] {
		verdict.Findings = append(verdict.Findings, record.Finding{Message: fault})
	}
	if len(faults) > 0 {
		verdict.Reason = faults[0]
	}
	if len(faults) > 1 {
		verdict.Reason += fmt.Sprintf(" (and %d more)", len(faults)-1)
	}
	return verdict
}
