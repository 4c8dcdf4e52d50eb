package recorder

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
	"holdfast/internal/secret"
	"holdfast/internal/wire"
)

// volatile is the patterns for text that may differ between a request and its recording.
type volatile []*regexp.Regexp

const masked = "<volatile>"

func compileVolatile(patterns []string) (volatile, error) {
	var compiled volatile
	for _, pattern := range patterns {
		expression, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("volatile: %w", err)
		}
		compiled = append(compiled, expression)
	}
	return compiled, nil
}

func (v volatile) mask(text string) string {
	for _, pattern := range v {
		text = pattern.ReplaceAllStringFunc(text, func(match string) string {
			if match == "" {
				return ""
			}
			return masked
		})
	}
	return text
}

// maskValue applies the patterns to one value at a time, so that `.*` cannot swallow the rest of a request: first to its
// decoded text, and then to `"key":value`.
func (v volatile) maskValue(value record.Value) record.Value {
	if len(v) == 0 || value == "" {
		return value
	}
	keyed := slices.DeleteFunc(slices.Clone(v), func(pattern *regexp.Regexp) bool { return !strings.Contains(pattern.String(), `"`) })
	var maskAny func(key string, node any) any
	maskAny = func(key string, node any) any {
		switch typed := node.(type) {
		case map[string]any:
			for name, child := range typed {
				typed[name] = maskAny(name, child)
			}
			return typed
		case []any:
			for i, child := range typed {
				typed[i] = maskAny("", child)
			}
			return typed
		case string:
			node = v.mask(typed)
		case record.Number:
			if v.mask(string(typed)) == masked {
				node = masked
			}
		}
		if key != "" && len(keyed) > 0 {
			member := string(record.String(key) + ":" + record.ValueOf(node))
			if hidden := keyed.mask(member); hidden != member {
				return hidden
			}
		}
		return node
	}
	return record.ValueOf(maskAny("", value.Any()))
}

// matchable is a request as it is matched: without headers, credentials, the API's version or volatile text.
type matchable struct {
	address string
	body    record.Value
}

func (m matchable) text() string { return m.address + "\n" + string(m.body) }

func (r *Recorder) matchable(call *record.Call, patterns volatile) matchable {
	path := r.Scrub(call.Path)
	if call.Kind == record.ModelCall {
		path, _ = wire.WithoutVersion(strings.ReplaceAll(path, "%3A", ":"))
	}
	address := strings.Join(strings.Fields(strings.Join([]string{call.By, party(call), call.Method, patterns.mask(secret.Unnamed(path))}, " ")), " ")
	return matchable{strings.TrimPrefix(address, record.BySetup+" "), r.comparable(call.Request, patterns)}
}

// Steady returns a call's request as replay matches it: canonical, and without its volatile text.
func (r *Recorder) Steady(call *record.Call) record.Value {
	return r.comparable(call.Request, r.volatile)
}

// comparable writes a value so that equal ones are equal text, without credentials or volatile text.
func (r *Recorder) comparable(value record.Value, patterns volatile) record.Value {
	body, _ := jsontext.AppendFormat(nil, []byte(r.secrets.ScrubValue(value)), jsontext.ReorderRawObjects(true),
		jsontext.CanonicalizeRawFloats(true), lenient) // no value gives no text
	return patterns.maskValue(record.Value(secret.Unnamed(string(body))))
}

var usualVolatile = sync.OnceValue(func() volatile {
	return volatile{
		regexp.MustCompile(`[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`),
		regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?`),
		regexp.MustCompile(`\b[0-9a-f]{32}\b`),
		regexp.MustCompile(`\b1\d{9}(\d{3}){0,3}(\.\d+)?\b`), // Unix time
		regexp.MustCompile(`\b\d{4}-\d\d-\d\d\b`),
		regexp.MustCompile(`\b\d\d?:\d\d:\d\d(\.\d+)?`),
	}
})

// suggestVolatile returns the least pattern for timestamps and UUIDs that makes two requests equal, or "".
func suggestVolatile(a, b matchable) string {
	equalUnder := func(patterns volatile) bool {
		return patterns.mask(a.address) == patterns.mask(b.address) && patterns.maskValue(a.body) == patterns.maskValue(b.body)
	}
	needed := usualVolatile()
	// A dated model name is no timestamp.
	if !equalUnder(needed) || wire.RequestedModel(a.address, a.body) != wire.RequestedModel(b.address, b.body) {
		return ""
	}
	for i := len(needed) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(needed), i, i+1); equalUnder(fewer) {
			needed = fewer
		}
	}
	sources := make([]string, len(needed))
	for i, pattern := range needed {
		sources[i] = pattern.String()
	}
	return strings.Join(sources, "|")
}
