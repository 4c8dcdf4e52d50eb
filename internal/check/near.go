package check

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"holdfast/internal/exact"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(Kind{
		Name:         "near",
		Summary:      "The number in the output is this one, or within an amount or a percentage of it.",
		Example:      "near: {value: 1200, within: 1%}",
		Shapes:       []any{0.0, "", nearOptions{}},
		GradedBy:     ByTolerance,
		UsesExpected: true,
		New:          newNear,
	})
}

type nearOptions struct {
	Value  spec.Node `json:"value" doc:"The number. The default is the case's expected."`
	Within spec.Node `json:"within" doc:"How far off it may be: an amount such as 0.01, or a percentage such as 1%. The default is 0."`
	Pick   pick      `json:"pick" doc:"first, last or any: which number counts when the output has several."`
}

func newNear(value spec.Node, _ *Env) (Checker, error) {
	var options nearOptions
	value = respell(value, "tolerance", "within", "absolute", "within", "abs", "within", "percent", "within %", "expected", "value", "to", "value")
	if err := decodeEither(value, &options, &options.Value); err != nil {
		return nil, err
	}
	tolerance := new(big.Rat)
	if options.Within.Present() {
		mention, alone := exact.Lone(options.Within.Value.Text())
		if !alone || mention.Value.Sign() < 0 {
			return nil, options.Within.Errorf("within needs an amount such as 0.01 or a percentage such as 1%%, not %s", shown(options.Within.Value))
		}
		tolerance = mention.Value
	}
	return against("near", options.Value, func(reference record.Value) (comparison, error) { return options.prepare(reference, tolerance) })
}

func (o nearOptions) prepare(reference record.Value, tolerance *big.Rat) (comparison, error) {
	want, alone := exact.Lone(reference.Text())
	if !alone || reference.IsList() {
		return nil, fmt.Errorf("needs a number, not %s", shown(reference))
	}
	expected, within := strings.TrimSpace(reference.Text()), strings.TrimSpace(o.Within.Value.Text())
	if tolerance.Sign() > 0 {
		expected += " ± " + within
	}
	if strings.HasSuffix(within, "%") {
		tolerance = new(big.Rat).Mul(tolerance, big.NewRat(1, 100))
		tolerance.Abs(tolerance.Mul(tolerance, want.Value))
	}
	return func(s *Subject) record.Verdict {
		var readings []reading
		text := numberText(s.Value)
		for got := range exact.Mentions(text) {
			off := got.Value.Sub(got.Value, want.Value)
			readings = append(readings, reading{text[got.Start:got.End], off.Abs(off).Cmp(tolerance) <= 0})
		}
		return o.Pick.decide(readings, expected, s.Value, "number", "`at` or `pick`")
	}, nil
}

// reading is one number or date in an output, and whether it is close enough.
type reading struct {
	text  string
	close bool
}

// pick says which of several readings counts. By default they must agree.
type pick string

func (p *pick) UnmarshalText(text []byte) error {
	if *p = pick(text); *p != "first" && *p != "last" && *p != "any" {
		return fmt.Errorf("pick is first, last or any, not %q", text)
	}
	return nil
}

func (p pick) decide(readings []reading, expected string, output record.Value, noun, remedy string) record.Verdict {
	switch {
	case len(readings) == 0:
		return compared(false, expected, "no "+noun+" in "+shown(output))
	case p == "first":
		readings = readings[:1]
	case p == "last":
		readings = readings[len(readings)-1:]
	}
	var texts []string
	for _, each := range readings[:min(len(readings), shownLength)] {
		texts = append(texts, each.text)
	}
	actual := record.Clip(strings.Join(texts, ", "), shownLength)
	someClose := slices.ContainsFunc(readings, func(r reading) bool { return r.close })
	if someClose && p != "any" && slices.ContainsFunc(readings, func(r reading) bool { return !r.close }) {
		return undecided("expected %s, and the output could mean any of %s: say which with %s", expected, actual, remedy)
	}
	return compared(someClose, expected, actual)
}
