package upkeep

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// The kinds of damage.
const (
	Blank     = "blank"
	Figure    = "figure"
	DropField = "drop-field"
	Swap      = "swap"
)

// DamageKinds lists them in the order in which they are tried.
var DamageKinds = []string{Blank, Figure, DropField, Swap}

const (
	mostOfAKind = 12
	mostSwaps   = 3
)

// Damage is a passing sample that has been spoilt.
type Damage struct {
	Kind   string
	Sample *record.Sample
	// Reshaped is true when the output has lost its form, which a check can notice without reading any of it.
	Reshaped bool
}

// Damages spoils the sample at an index in every way that applies. The others give the answers to swap in.
func Damages(samples []*record.Sample, at int) []Damage {
	sample := samples[at]
	blank := withOutput(sample, `""`)
	blank.File = nil
	for i := range blank.Turns {
		blank.Turns[i].Output = `""`
	}
	damages := []Damage{{Blank, blank, true}}
	for _, output := range changedFigures(sample.Output) {
		damages = append(damages, Damage{Figure, withOutput(sample, output), false})
	}
	parsed := spec.Node{Value: sample.Output.Parsed()}
	members := parsed.Members()
	for _, i := range spread(len(members), mostOfAKind) {
		output := parsed.Without(members[i].Key).Value
		if sample.Output.IsString() {
			output = record.String(string(output))
		}
		damages = append(damages, Damage{DropField, withOutput(sample, output), true})
	}
	for _, other := range donors(samples, at) {
		swapped, reshaped := *other, shapeOf(other.Output) != shapeOf(sample.Output)
		swapped.Case, swapped.Index, swapped.Now, swapped.LatencyMS = sample.Case, sample.Index, sample.Now, sample.LatencyMS
		if sample.Evidence != nil {
			// Beside its own evidence, another case's answer is still faithful to its sources.
			unsourced := swapped
			unsourced.Evidence = sample.Evidence
			damages = append(damages, Damage{Swap, &unsourced, reshaped})
		}
		damages = append(damages, Damage{Swap, &swapped, reshaped})
	}
	return damages
}

func withOutput(sample *record.Sample, output record.Value) *record.Sample {
	changed := *sample
	changed.Output, changed.Turns = output, slices.Clone(sample.Turns)
	if last := len(changed.Turns) - 1; last >= 0 {
		changed.Turns[last].Output = output
	}
	return &changed
}

// spread gives at most limit indexes from all along a list.
func spread(length, limit int) []int {
	indexes := make([]int, min(limit, length))
	for i := range indexes {
		indexes[i] = i * length / len(indexes)
	}
	return indexes
}

var figurePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+(?:[.,]\d+)*(?:[eE][+-]?\d+)?`) })

// changedFigures gives outputs that each have another first digit in one figure, which no tolerance should allow.
func changedFigures(output record.Value) (outputs []record.Value) {
	const otherDigit = "7789912234"
	change := func(chosen int) (changed record.Value, figures int) {
		changed = spec.Rewriter{Leaf: func(_ string, leaf record.Value) record.Value {
			text := leaf.Text()
			spans := figurePattern().FindAllStringIndex(text, -1)
			at := chosen - figures
			if figures += len(spans); at < 0 || at >= len(spans) {
				return leaf
			}
			start := spans[at][0]
			if text = text[:start] + string(otherDigit[text[start]-'0']) + text[start+1:]; leaf.IsString() {
				return record.String(text)
			}
			return record.Value(text)
		}}.Apply(output)
		return changed, figures
	}
	_, figures := change(-1)
	for _, chosen := range spread(figures, mostOfAKind) {
		changed, _ := change(chosen)
		outputs = append(outputs, changed)
	}
	return outputs
}

// donors finds a few other answers, looking at a bounded number of samples from all over the suite.
func donors(samples []*record.Sample, at int) (found []*record.Sample) {
	const mostSeen = 64
	for _, step := range spread(len(samples), mostSeen) {
		other := samples[(at+step)%len(samples)]
		sameAnswer := func(s *record.Sample) bool {
			return strings.TrimSpace(s.Output.Text()) == strings.TrimSpace(other.Output.Text()) &&
				(s.File == other.File || s.File != nil && other.File != nil && s.File.Hash == other.File.Hash)
		}
		if len(found) < mostSwaps && !sameAnswer(samples[at]) && !slices.ContainsFunc(found, sameAnswer) {
			found = append(found, other)
		}
	}
	return found
}

// shapeOf is the keys of a JSON object, or the type of any other output.
func shapeOf(output record.Value) string {
	parsed := output.Parsed()
	var keys []string
	for _, member := range (spec.Node{Value: parsed}).Members() {
		keys = append(keys, member.Key)
	}
	slices.Sort(keys)
	if parsed.IsObject() || parsed.IsList() || parsed.IsString() {
		return string(parsed[:1]) + strings.Join(keys, ",")
	}
	return ""
}
