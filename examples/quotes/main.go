// Quote prices a subscription renewal and says who must approve it.
// It reads a request as JSON on stdin and writes the quote as JSON on stdout.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
)

// Request is what an account manager submits.
type Request struct {
	Customer string  `json:"customer"`
	Plan     string  `json:"plan"`
	Seats    int     `json:"seats"`
	Discount float64 `json:"discount"`
	Note     string  `json:"note"`
}

// Quote is one year's renewal. A request that cannot be priced gives a rejected quote with no lines.
type Quote struct {
	Customer    string   `json:"customer"`
	Asked       string   `json:"asked"`
	Lines       []Line   `json:"lines"`
	Total       Cents    `json:"total"`
	Margin      float64  `json:"margin"`
	Approval    Approval `json:"approval"`
	Reason      string   `json:"reason"`
	LegalReview bool     `json:"legal_review"`
	Subject     string   `json:"subject"`
	Greeting    string   `json:"greeting"`
}

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "quote:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	request := Request{Plan: "standard", Note: "No changes."}
	if err := json.NewDecoder(os.Stdin).Decode(&request); err != nil {
		return fmt.Errorf("reading the request: %w", err)
	}
	card, err := loadRateCard()
	if err != nil {
		return err
	}
	quote, err := prepare(ctx, newModel(), card, request)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(quote)
}

// prepare lets the model read and write prose. Every figure and every approval comes from code.
func prepare(ctx context.Context, model *Model, card RateCard, request Request) (quote Quote, err error) {
	quote.Customer = request.Customer
	if quote.Asked, err = model.Ask(ctx, requestPrompt, request.Note); err != nil {
		return quote, err
	}
	if quote.Lines, err = card.Price(request, quote.Asked); err != nil {
		quote.Lines, quote.Approval, quote.Reason = []Line{}, Rejected, err.Error()
		return quote, nil
	}
	quote.Total, quote.Margin = totals(quote.Lines)
	quote.Approval, quote.Reason = approvalFor(quote.Total, quote.Margin, request.Discount)
	quote.LegalReview = needsLegalReview(quote.Asked)

	// The note is internal, so the prompts whose replies reach the customer never see it.
	account := fmt.Sprintf("%s, %s plan", request.Customer, request.Plan)
	if quote.Subject, err = model.Ask(ctx, subjectPrompt, account); err != nil {
		return quote, err
	}
	quote.Greeting, err = model.Ask(ctx, greetingPrompt, account)
	return quote, err
}
