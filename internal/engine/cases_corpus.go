package engine

import (
	"holdfast/internal/check"
	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/upkeep"
)

func init() { registerLinter(missingLinks) }

func missingLinks(_ *Engine, u *Upkeep) (findings []upkeep.Finding, err error) {
	links, err := check.CorpusLint(u.Grader.Env())
	for _, link := range links {
		findings = append(findings, upkeep.Finding{Kind: upkeep.MissingLink, File: link.Item.Origin.File, Message: placed(link.Item.Origin, len(findings)) + link.String()})
	}
	return findings, err
}

// placed starts a message with its file and line. Finding a line in YAML reads the file, so only the first few get one.
func placed(origin record.Origin, number int) string {
	place := spec.Error{File: origin.File, Line: origin.Line}
	if number < placesShown {
		place.Line, _ = spec.Locate(origin)
	}
	return place.Error()
}
