package suite

import (
	"encoding"
	"maps"
	"reflect"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

type schema = map[string]any

// Schema returns JSON Schemas for holdfast.yaml and for a file of cases. keys are the top-level keys that other
// packages own, and targets are all the keys that may stand under `target`.
func Schema(keys, targets, checks []spec.Key, commonCheckKeys any) (suiteSchema, caseSchema []byte) {
	definitions := schema{"check": checkSchema(checks, commonCheckKeys), "case": structSchema(reflect.TypeFor[writtenCase](), nil)}
	root := structSchema(reflect.TypeFor[settings](), nil)
	properties := root["properties"].(schema)
	describe := func(key string, shape schema) {
		shape["description"] = properties[key].(schema)["description"]
		properties[key] = shape
	}
	describe("target", targetSchema(targets))
	describe("fields", fieldsSchema())
	describe("checks", oneOrMany(reference("check")))
	describe("cases", oneOrMany(anyOf(typed("string"), reference("case"))))
	describe("variants", schema{"type": "object", "additionalProperties": typed("object", "null")})
	for _, key := range keys {
		properties[key.Name] = keySchema(key)
	}
	properties[schemaKey] = typed("string")
	definitions["case"].(schema)["properties"].(schema)[schemaKey] = typed("string")
	return schemaDocument("holdfast suite", root, definitions), schemaDocument("holdfast cases", oneOrMany(reference("case")), definitions)
}

func schemaDocument(title string, root, definitions schema) []byte {
	root[schemaKey], root["title"], root["definitions"] = "http://json-schema.org/draft-07/schema#", title, definitions
	text := jsontext.Value(record.ValueOf(root))
	// The text was just encoded, so it is valid.
	_ = text.Indent(jsontext.WithIndent("  "))
	return append(text, '\n')
}

func typed(names ...string) schema {
	if len(names) == 1 {
		return schema{"type": names[0]}
	}
	return schema{"type": names}
}

func reference(name string) schema { return schema{"$ref": "#/definitions/" + name} }

func anyOf(shapes ...schema) schema {
	if len(shapes) == 1 {
		return shapes[0]
	}
	return schema{"anyOf": shapes}
}

func oneOrMany(item schema) schema { return anyOf(schema{"type": "array", "items": item}, item) }

func closed(properties schema) schema {
	return schema{"type": "object", "properties": properties, "additionalProperties": false}
}

func fieldsSchema() schema { return typed("object") }

func keySchema(key spec.Key) schema {
	shape := schema{}
	if len(key.Shapes) > 0 {
		shapes := make([]schema, len(key.Shapes))
		for i, zero := range key.Shapes {
			shapes[i] = typeSchema(reflect.TypeOf(zero), nil)
		}
		shape = anyOf(shapes...)
	}
	shape["description"] = key.Summary
	return shape
}

func targetSchema(kinds []spec.Key) schema {
	properties := schema{"fields": fieldsSchema()}
	for _, kind := range kinds {
		properties[kind.Name] = keySchema(kind)
	}
	return closed(properties)
}

func checkSchema(kinds []spec.Key, commonKeys any) schema {
	properties := schema{}
	if commonKeys != nil {
		maps.Copy(properties, typeSchema(reflect.TypeOf(commonKeys), nil)["properties"].(schema))
	}
	names := []string{}
	for _, kind := range kinds {
		shape := keySchema(kind)
		delete(shape, "description")
		properties[kind.Name] = schema{"description": kind.Summary, "anyOf": []schema{shape, typed("null")}}
		names = append(names, kind.Name)
	}
	return anyOf(schema{"enum": names}, closed(properties))
}

// typeSchema describes what spec.Node.Decode accepts for a type. enclosing holds the structs around it.
func typeSchema(t reflect.Type, enclosing []reflect.Type) schema {
	if t == nil {
		return schema{}
	}
	switch reflect.New(t).Interface().(type) {
	case *spec.Node, *record.Value:
		return schema{}
	case *checkList:
		return oneOrMany(reference("check"))
	case *time.Duration:
		return schema{"type": "string", "pattern": `^ *([0-9.]+ *(ns|us|µs|ms|s|m|h) *)+$`}
	case *writtenTurn, *writtenEvidence:
		return anyOf(structSchema(t, enclosing), typed("string", "number"))
	case spec.Decoder:
		// It has forms of its own. Its tagged fields, if any, are the long one.
		if t.Kind() == reflect.Struct {
			if long := structSchema(t, enclosing); len(long) > 0 && len(long["properties"].(schema)) > 0 {
				delete(long, "additionalProperties")
				return anyOf(long, schema{"not": typed("object")})
			}
		}
		return schema{}
	case encoding.TextUnmarshaler:
		return typed("string", "number")
	}
	return kindSchema(t, enclosing)
}

func kindSchema(t reflect.Type, enclosing []reflect.Type) schema {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Pointer:
		return typeSchema(t.Elem(), enclosing)
	case t.Kind() == reflect.Struct:
		return structSchema(t, enclosing)
	case t.Kind() == reflect.Map:
		return schema{"type": "object", "additionalProperties": typeSchema(t.Elem(), enclosing)}
	case t.Kind() == reflect.Slice:
		return oneOrMany(typeSchema(t.Elem(), enclosing))
	case t.Kind() == reflect.String:
		return typed("string", "number", "boolean")
	case t.Kind() == reflect.Bool:
		return typed("boolean")
	case zero.CanInt():
		return typed("integer")
	case zero.CanFloat():
		return typed("number")
	}
	return schema{}
}

func structSchema(t reflect.Type, enclosing []reflect.Type) schema {
	for _, outer := range enclosing {
		if outer == t {
			return schema{}
		}
	}
	properties := schema{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			shape := typeSchema(field.Type, append(enclosing, t))
			if doc := field.Tag.Get("doc"); doc != "" {
				shape["description"] = doc
			}
			properties[name] = shape
		}
	}
	return closed(properties)
}
