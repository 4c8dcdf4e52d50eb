package target

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

func scopeOf(input record.Value) scope {
	a := &attempt{Job: Job{Case: &record.Case{}}, sample: &record.Sample{}}
	return a.scope(input)
}

func TestTemplatesRenderAsJinjaDoes(t *testing.T) {
	input := record.Value(`{"name":"Zoë","price":1.50,"count":3,"big":12345678901234567890,"tags":["a","b"],"none":null,"yes":true,` +
		`"row":{"z":1,"a":"<x>","m":2},"items":[{"n":2},{"n":1}],"empty":[]}`)
	for source, want := range map[string]string{
		`{{ name }} {{ price }} {{ count }} {{ big }}`:                   `Zoë 1.50 3 12345678901234567890`,
		`{{ name | upper }} {{ price }} {{ price * 2 }} {{ count + 1 }}`: `ZOË 1.50 3.0 4`,
		`{{ big }}{{ "" }}`: `12345678901234567890`,
		`{{ tags | join(", ") }} {{ tags[0] }} {{ tags | length }}`:          `a, b a 2`,
		`{{ row }} {{ row.a }} {{ row["a"] }}`:                               `{"z":1,"a":"<x>","m":2} <x> <x>`,
		`{{ row | tojson }} {{ name | dump }}`:                               `{"z":1,"a":"<x>","m":2} "Zoë"`,
		`{% for k, v in row.items() %}{{ k }}={{ v }} {% endfor %}`:          `z=1 a=<x> m=2 `,
		`{% for k, v in row | items %}{{ k }}={{ v }} {% endfor %}`:          `z=1 a=<x> m=2 `,
		`{% for k in row %}{{ k }}{% endfor %} {{ row.keys() | join }}`:      `amz zam`,
		`{{ row.values() | join }} {{ row.get("m") }} {{ row | length }}`:    `1<x>2 2 3`,
		`{% if "z" in row and "a" in tags %}in{% endif %}`:                   `in`,
		`{% for item in input["items"] %}{{ item.n }}{% endfor %}`:           `21`,
		`{{ items | map(attribute="n") | sort | join }}`:                     `12`,
		`{% if yes and not empty and price > 1 %}y{% else %}n{% endif %}`:    `y`,
		`{{ missing | default("d") }}{% if other is defined %}x{% endif %}`:  `d`,
		`{{ row.gone | default("d") }}{% if none is none %} null{% endif %}`: `d null`,
		`{% raw %}{{ name }}{% endraw %}{# note #} {"json": {"a": 1}}`:       `{{ name }} {"json": {"a": 1}}`,
		"a\r\n  {{- name }}": "aZoë",

		`{{ "%.2f %d %s %s %03d%%" | format(price, price, price, count, count) }}`:                     `1.50 1 1.50 3 003%`,
		`{{ "%(n).1f" | format(n=count) }}`:                                                            `3.0`,
		`{{ [3, 1, 2] | reverse | join }} {{ name | reverse }} {{ range(5, 0, -2) | join }}`:           `213 ëoZ 531`,
		`{{ 2.5 | round }} {{ 0.125 | round(2) }} {{ count | round }} {{ price | round(0, "floor") }}`: `2.0 0.12 3 1.0`,
		`{{ (items | min(attribute="n")).n }}{{ (items | max(attribute="n")).n }}`:                     `12`,
		`{{ "-".join(tags) }} {{ "a b c".split(" ", 1)[1] }} {{ " a  b".split() | length }}`:           `a-b b c 2`,
		`{{ "all".replace("l", "k") }} {{ "all".count("l") }} [{{ " a ".lstrip() }}]`:                  `akk 2 [a ]`,
	} {
		compiled, err := compileTemplate(source)
		if err != nil {
			t.Errorf("%s: %v", source, err)
		} else if got, err := compiled.render(scopeOf(input)); got != want || err != nil {
			t.Errorf("%s gave %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestUnknownNamesAreErrors(t *testing.T) {
	for _, source := range []string{
		`{{ nme }}`, `{{ input.nme }}`, `{{ input["nme"] }}`, `{{ nme | upper }}`, `{% if nme %}x{% endif %}`,
		`{% for x in nme %}{% endfor %}`, `{{ "a" ~ nme }}`, `{{ name | nme }}`, `{{ nme | tojson }}`, `{{ [nme] | join }}`,
	} {
		compiled, err := compileTemplate(source)
		var got string
		if err == nil {
			got, err = compiled.render(scopeOf(`{"name":"x"}`))
		}
		if err == nil || !strings.Contains(err.Error(), "nme") {
			t.Errorf("%s gave %q, %v", source, got, err)
		}
	}
}

func TestWhatCannotBeRenderedRightlyIsAnError(t *testing.T) {
	for source, want := range map[string]string{
		`{{ "%.2f" % 1.5 }}`: "but the filter does", `{{ "{:.0%}".format(0.5) }}`: "at line 1: % and .format() do not",
		`{{ "%d" | format("x") }}`: "a number for each", `{{ "%s" | format(1, 2) }}`: "one value for each",
		`{{ "a".find("a") }}`: "unknown method 'find'", `{{ range(1000000000) | length }}`: "100000 numbers at most",
	} {
		compiled, err := compileTemplate(source)
		if err == nil {
			_, err = compiled.render(scopeOf(`{}`))
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", source, err)
		}
	}
}

func markup() *rapid.Generator[string] {
	parts := rapid.SliceOf(rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"{{ 7*7 }}", "{% if %}", "{# x #}", "{{.Name}}", "\n", "\r\n", " "})))
	return rapid.Map(parts, func(parts []string) string { return strings.Join(parts, "") })
}

func TestCaseTextArrivesUnchanged(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		text := markup().Draw(t, "text")
		source := rapid.SampledFrom([]string{"<{{ input }}>", "<{% if true %}{{ input }}{% endif %}>", "{% set x = input %}<{{ x }}>"}).Draw(t, "template")
		compiled, _ := compileTemplate(source)
		if got, err := compiled.render(scopeOf(record.String(text))); got != "<"+text+">" {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestShortcutAgreesWithTheInterpreter(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", " ", "\n", "\r\n", "{", "}}", "{{ input }}", "{{ v }}", "{{- v -}}", "{{ input.v }}", "{# c #}"})
	values := rapid.SampledFrom([]string{`"x\n"`, `1.50`, `-0`, `1e3`, `7`, `true`, `null`, `[1,"a"]`, `{"b":1,"a":[]}`})
	testkit.Property(t, func(t *rapid.T) {
		compiled, err := compileTemplate(strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), ""))
		if err != nil {
			return
		}
		variables := scopeOf(record.Value(`{"v":` + values.Draw(t, "value") + `}`))
		quick, _ := compiled.render(variables)
		if slow, _ := compiled.interpret(variables); quick != slow {
			t.Fatalf("%q, and interpreted %q", quick, slow)
		}
	})
}
