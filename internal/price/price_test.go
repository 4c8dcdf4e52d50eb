package price

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/wire"
)

const million = 1_000_000

func TestCosts(t *testing.T) {
	table, err := New(spec.Node{Value: `{"mine":{"input":2,"cached_input":1,"cache_write":3,"cache_write_hour":5,"output":10},"ollama:local":{"input":0,"output":0}}`})
	if err != nil {
		t.Fatal(err)
	}
	unknown := math.NaN()
	for _, test := range []struct {
		why, model string
		usage      *record.Usage
		want       float64
	}{
		{"a list price", "openai:gpt-4o-mini-2024-07-18", &record.Usage{Input: million, Output: million}, 0.75},
		{"below a tier", "gemini:gemini-3-pro-preview", &record.Usage{Input: million / 10}, 0.2},
		{"above a tier", "gemini:gemini-3-pro-preview", &record.Usage{Input: million}, 4},
		{"Bedrock's own list", "bedrock:amazon.nova-micro-v1:0", &record.Usage{Input: million}, 0.035},
		{"cached input counts once", "openai:mine", &record.Usage{Input: 3 * million, CachedInput: million}, 5},
		{"reasoning counts once", "openai:mine", &record.Usage{Output: 2 * million, Reasoning: million}, 20},
		{"both kinds of write", "openai:mine", &record.Usage{Input: 2 * million, CacheWrite: 2 * million, CacheWriteHour: million}, 8},
		{"tokens both read and written", "openai:mine", &record.Usage{Input: million, CachedInput: million, CacheWrite: million}, 4},
		{"a dated version of the suite's model", "openai:MINE-2026-01-31", &record.Usage{Input: million}, 2},
		{"free by the suite's word", "ollama:local", &record.Usage{Input: million}, 0},
		{"no usage", "openai:gpt-4o-mini", nil, unknown},
		{"no price", "openai:never-heard-of-it", &record.Usage{Input: 1}, unknown},
		{"a local model with a listed name", "ollama:gpt-4o-mini", &record.Usage{Input: 1}, unknown},
	} {
		model, _ := wire.ParseModel(test.model)
		got := unknown
		if cost := table.Cost(&record.Call{Provider: model.Provider, Model: model.Name, Usage: test.usage}); cost != nil {
			got = *cost
		}
		if fmt.Sprintf("%.6f", got) != fmt.Sprintf("%.6f", test.want) {
			t.Errorf("%s: got %v, want %v", test.why, got, test.want)
		}
	}
}

func TestBadPricesAreRefused(t *testing.T) {
	for prices, says := range map[record.Value]string{`{"m":{"output":1}}`: "needs `input`", `{"m":{"input":-1}}`: "negative", `{"m":{"inptu":1}}`: "input"} {
		if _, err := New(spec.Node{Value: prices}); !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%s: %v", prices, err)
		}
	}
}

func TestEveryPublishedEntryIsUsable(t *testing.T) {
	var compile func(rule)
	compile = func(r rule) {
		if _, err := regexp.Compile(r.Regex); err != nil {
			t.Error(err)
		}
		if r.Not != nil {
			compile(*r.Not)
		}
		for _, inner := range append(r.Or, r.And...) {
			compile(inner)
		}
	}
	for _, entry := range published().Models {
		compile(entry.Match)
		for _, tier := range entry.Tiers {
			if tier.Input == nil || *tier.Input == 0 {
				t.Errorf("%+v has no input price", entry.Match)
			}
		}
	}
}
