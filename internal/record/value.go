// Package record holds the nouns that every stage shares: case, sample, call, verdict and run.
package record

import (
	"bytes"
	stdjson "encoding/json"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Value is one JSON value, kept as compact text so that numbers stay exact. The zero Value is absent.
type Value string

// Number is a JSON number as it was written.
type Number = stdjson.Number

// Apps and providers send repeated keys and broken UTF-8; neither may stop a sample from being stored.
var lenient = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Encoding is how JSON is written everywhere: with sorted map keys, and a Number as a number.
var Encoding = json.JoinOptions(lenient, json.WithMarshalers(json.MarshalToFunc(func(encoder *jsontext.Encoder, number Number) error {
	return encoder.WriteValue(jsontext.Value(number))
})))

// Marshal encodes v as compact JSON.
func Marshal(v any) ([]byte, error) { return json.Marshal(v, Encoding) }

// Unmarshal decodes stored or received JSON, ignoring keys that v lacks.
func Unmarshal(data []byte, v any) error { return json.Unmarshal(data, v, lenient) }

// ValueOf encodes v. A v that JSON cannot hold, such as NaN, becomes null.
func ValueOf(v any) Value {
	data, err := Marshal(v)
	if err != nil {
		return "null"
	}
	return Value(data)
}

// String returns text as a JSON string.
func String(text string) Value {
	if isPlain(text) {
		return Value(`"` + text + `"`)
	}
	// The only error is invalid UTF-8, which AppendQuote has already replaced.
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(text)+8), text)
	return Value(quoted)
}

func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}

// ParseValue checks and compacts JSON text.
func ParseValue(text []byte) (Value, error) {
	compact, err := jsontext.AppendFormat(nil, text, lenient)
	if err != nil {
		return "", err
	}
	return Value(compact), nil
}

// IsString reports whether v is a JSON string.
func (v Value) IsString() bool { return v != "" && v[0] == '"' }

// IsObject reports whether v is a JSON object.
func (v Value) IsObject() bool { return v != "" && v[0] == '{' }

// IsList reports whether v is a JSON array.
func (v Value) IsList() bool { return v != "" && v[0] == '[' }

// IsNull reports whether v is absent or null.
func (v Value) IsNull() bool { return v == "" || v == "null" }

// Text returns a string as it is, and anything else as JSON.
func (v Value) Text() string {
	if !v.IsString() {
		return string(v)
	}
	if inner := string(v[1 : len(v)-1]); !strings.Contains(inner, `\`) {
		return inner
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(v)), v)
	return string(text)
}

// Parsed returns the JSON that a string holds, or v itself when it holds none.
func (v Value) Parsed() Value {
	if v.IsString() {
		if inner, err := ParseValue([]byte(v.Text())); err == nil {
			return inner
		}
	}
	return v
}

// Any decodes v into nil, bool, string, Number, []any or map[string]any.
func (v Value) Any() any {
	switch {
	case v.IsNull():
		return nil
	case v.IsString():
		return v.Text()
	}
	decoder := stdjson.NewDecoder(strings.NewReader(string(v)))
	decoder.UseNumber()
	var decoded any
	if decoder.Decode(&decoded) != nil {
		return nil
	}
	return decoded
}

// Float returns the number that v is.
func (v Value) Float() (float64, bool) {
	number, err := strconv.ParseFloat(string(v), 64)
	return number, err == nil
}

// Decode reads v into target, ignoring keys that target lacks.
func (v Value) Decode(target any) error {
	if v == "" {
		return nil
	}
	return Unmarshal([]byte(v), target)
}

// Canonical returns v with its object keys sorted, so that equal values are equal text.
func (v Value) Canonical() Value {
	if !v.IsObject() && !v.IsList() {
		return v
	}
	sorted, err := jsontext.AppendFormat(nil, []byte(v), lenient, jsontext.ReorderRawObjects(true))
	if err != nil {
		return v
	}
	return Value(sorted)
}

// MarshalJSONTo writes v unquoted, and an absent Value as null.
func (v Value) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if v == "" {
		return encoder.WriteToken(jsontext.Null)
	}
	return encoder.WriteValue(jsontext.Value(v))
}

// UnmarshalJSONFrom keeps the next value as compact text.
func (v *Value) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	raw, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	if kind := raw.Kind(); kind != '{' && kind != '[' && bytes.IndexByte(raw, '\\') < 0 {
		*v = Value(raw)
		return nil
	}
	*v, err = ParseValue(raw)
	return err
}
