package ladder

import (
	"holdfast/internal/document"
	"holdfast/internal/record"
)

// Account is all that is said of a draft's level. It is the Detail of a ladder check's verdict.
type Account struct {
	Standing
	Min          int                   `json:"min"`  // the level that passes
	Hash         string                `json:"hash"` // what an award is bound to
	Missing      []Missing             `json:"missing_evidence"`
	Unread       []document.Unread     `json:"unread"`
	Measurements document.Measurements `json:"measurements"`
	// Checks holds the verdicts of the checks that the ladder ran itself, since the suite does not list them.
	Checks []record.Verdict `json:"checks"`
}

// Missing is something in a draft that its evidence does not support, or that it marks as a gap.
type Missing struct {
	Check string `json:"check"` // the one that found it, or MarkedGap
	record.Finding
}

// MarkedGap is what Missing names when the writer, and no check, said that evidence is missing.
const MarkedGap = "gap"
