package check

import (
	"holdfast/internal/document"
	"holdfast/internal/spec"
)

func init() {
	registerSection(spec.Key{
		Name:    "gaps",
		Summary: "Regular expressions for how a draft marks what it does not know, in place of [GAP: …], [TBC] and the like.",
		Shapes:  []any{"", []string{}},
	})
}

// gapsOf returns the suite's gap markers.
func gapsOf(env *Env) (*document.Gaps, error) {
	return Shared(env, "gaps", func() (*document.Gaps, error) {
		node := env.Sections["gaps"]
		var patterns []string
		if err := node.Decode(&patterns); err != nil {
			return nil, err
		}
		gaps, err := document.NewGaps(patterns)
		if err != nil {
			return nil, node.Errorf("gaps takes regular expressions: %v", err)
		}
		return gaps, nil
	})
}
