package formula

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"holdfast/internal/record"
	"holdfast/internal/testkit"
)

const quote record.Value = `{"total":0.3,"seats":"40","name":"Acme Ltd","none":null,"big":9007199254740993,"due":"2026-03-01",
	"lines":[{"sku":"b","amount":0.1},{"sku":"a","amount":0.2,"gift":true}]}`

func evaluate(source string) (bool, error) {
	parsed, err := Parse(source, []string{"q"})
	if err != nil {
		return false, err
	}
	holds, account, err := parsed.Test(func(string) (any, error) { return quote.Any(), nil })
	account()
	return holds, err
}

var truths = []string{
	`0.1 + 0.2 == q.total`, `1 / 3 * 3 == 1`, `-7 % 3 == -1`, `1.1 ** 2 == 1.21`, `2 ** -1 == 0.5`, `q.big != 9007199254740992`,
	`q.seats > 9 and q.seats == 40`, `round(2.675, 2) == 2.68`, `abs(-q.total) == 0.3`, `floor(2.7) == 2 && ceil(2.1) == 3`, `int(q.seats) == 40`,
	`sum(q.lines, .amount) == q.total`, `mean(map(q.lines, .amount)) == 0.15`, `median([3, 1, 10, 2]) == 2.5`, `max(1, q.seats, 9) == 40`,
	`q.lines[-1].sku == "a"`, `q.name[:4] == "Acme"`, `len(q.lines[1:]) == 1`, `len(q.name) == 8`, `q["name"] matches "^A"`,
	`q.name contains "cme"`, `"25 seats" not contains "5 seats"`, `q.name startsWith "Ac"`, `lower(q.name) endsWith "ltd"`, `"total" in q`, `2 in 1..3`, `"x" not in ["y"]`,
	`q.none == nil`, `q.none == null`, `q?.absent == nil`, `(q.absent ?? 5) == 5`, `q.none?.deep.deeper == nil`, `count(q.lines, .gift ?? false) == 1`,
	`all(q.lines, .amount > 0)`, `none(q.lines, .amount > 1)`, `one(q.lines, .sku == "a")`, `find(q.lines, .sku == "a").amount == 0.2`,
	`map(sortBy(q.lines, .sku), .sku) == ["a", "b"]`, `len(groupBy(q.lines, .sku)) == 2`, `reduce(1..4, #acc * #, 1) == 24`, `keys({b: 1, a: 2}) == ["a", "b"]`,
	`join(split(q.name, " "), "-") == "Acme-Ltd"`, `sort([3, 1, 2]) == [1, 2, 3]`, `len(uniq([1, 1, 2])) == 2`, `first(q.lines).sku == "b"`, `fromJSON("[1]") == [1]`,
	`let n = len(q.lines); n == 2`, `(q.total > 1 ? "big" : "small") == "small"`, `1 < 2 < 3`, `q.lines | all(.amount < 1)`,
	`date(q.due) - date("2026-02-28") == duration("24h")`, `date(q.due) > date("2026-02-28")`, `date(q.due) == "2026-03-01"`, `fromPairs([["a", 1]]) == {a: 1}`,
}

func TestTruths(t *testing.T) {
	for _, source := range truths {
		if holds, err := evaluate(source); !holds || err != nil {
			t.Errorf("%s is %v, %v", source, holds, err)
		}
	}
}

func TestFaults(t *testing.T) {
	for source, words := range map[string]string{
		`q.totl != 1`: `no key "totl": did you mean`, `not (q.totl == 1)`: "totl", `q.lines[2] == nil`: "has no 2", `any(q.lines, .gift)`: `no key "gift"`,
		`q.name > 3`: "cannot be put in order", `q.total`: "not true or false", `1 / 0 == 1`: "division by zero", `max([]) > 0`: "empty",
		`q.name.trim() == ""`: "not a function", `p == 1`: "unknown name", `q.name matches "("`: "missing closing", `len(5) > 0`: "cannot take",
		`all(1..1000000, len(1..1000000) > 0)`: "steps", `reduce(1..99, #acc * #acc, 3) > 0`: "too long", `reduce(1..99, #acc + #acc, "ab") != ""`: "too long",
		`reduce(1..99, [#acc, #acc], 1) == 1`: "steps",
	} {
		if holds, err := evaluate(source); holds || err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s is %v, %v; want a fault with %q", source, holds, err, words)
		}
	}
}

func TestMoneyAddsUpExactly(t *testing.T) {
	money := func(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }
	testkit.Property(t, func(t *rapid.T) {
		total, terms := 0, []string{}
		for _, cents := range rapid.SliceOfN(rapid.IntRange(0, 1e9), 1, 20).Draw(t, "cents") {
			total, terms = total+cents, append(terms, money(cents))
		}
		source := fmt.Sprintf("let s = sum([%s]); s == %s and s != %s", strings.Join(terms, ", "), money(total), money(total+1))
		if holds, err := evaluate(source); !holds {
			t.Fatalf("%s: %v", source, err)
		}
	})
}

func FuzzEvaluate(f *testing.F) {
	for _, source := range truths {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		holds, err := evaluate(source)
		if opposite, fault := evaluate("not (" + source + "\n)"); err == nil && fault == nil && holds == opposite {
			t.Errorf("it and its negation are both %v", holds)
		}
	})
}
