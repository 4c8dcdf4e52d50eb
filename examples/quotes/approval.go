package main

import (
	"fmt"
	"regexp"
)

// The approval policy.
const (
	directorMargin  = 0.18 // a thinner margin needs a director
	managerDiscount = 0.15 // a deeper discount needs a manager
	managerTotal    = 100_000 * dollar
)

// Approval is who must sign a quote before it is sent.
type Approval string

// The approvals.
const (
	Automatic Approval = "auto"
	Manager   Approval = "manager"
	Director  Approval = "director"
	Rejected  Approval = "rejected"
)

func approvalFor(total Cents, margin, discount float64) (approval Approval, reason string) {
	switch {
	case margin < directorMargin:
		return Director, fmt.Sprintf("the margin is only %.1f%%", 100*margin)
	case discount > managerDiscount:
		return Manager, fmt.Sprintf("the discount is %.1f%%", 100*discount)
	case total >= managerTotal:
		return Manager, "it is a large deal"
	}
	return Automatic, "it is within policy"
}

var contractWords = regexp.MustCompile(`(?i)clause|contract|liability|terms|terminat`)

func needsLegalReview(asked string) bool { return contractWords.MatchString(asked) }
