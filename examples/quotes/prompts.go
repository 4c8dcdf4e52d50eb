package main

import (
	"context"
	"fmt"
)

// Prompt is instructions and worked examples, which a small model follows better than instructions.
type Prompt struct {
	Instructions string
	Examples     [][2]string // an input and its reply
}

var addOnPrompt = Prompt{
	Instructions: "Which add-on does the note ask for: support, training or none?",
	Examples: [][2]string{
		{"Renewing with more seats.", `{"answer":"none"}`},
		{"They need premium support.", `{"answer":"support"}`},
		{"They asked for a lower price.", `{"answer":"none"}`},
		{"Book a training course for them.", `{"answer":"training"}`},
		{"They do not want support.", `{"answer":"none"}`},
		{"Nothing new.", `{"answer":"none"}`},
	},
}

var contractPrompt = Prompt{
	Instructions: "Is the note about sales, or about legal terms in the contract?",
	Examples: [][2]string{
		{"Renewing with more seats.", `{"answer":"sales"}`},
		{"They want a new warranty clause.", `{"answer":"legal"}`},
		{"They need support and training.", `{"answer":"sales"}`},
		{"They asked to amend the contract terms.", `{"answer":"legal"}`},
		{"They asked for a lower price.", `{"answer":"sales"}`},
		{"Nothing new.", `{"answer":"sales"}`},
	},
}

var greetingPrompt = Prompt{
	Instructions: "Thank the customer for renewing, in one short sentence. Never mention a price.",
	Examples: [][2]string{
		{"Northgate, starter plan", "Thank you, Northgate, for renewing your starter plan."},
	},
}

func requestedAddOn(ctx context.Context, model *Model, note string) (string, error) {
	return model.Choose(ctx, addOnPrompt, note, "none", "support", "training")
}

func changesContract(ctx context.Context, model *Model, note string) (bool, error) {
	topic, err := model.Choose(ctx, contractPrompt, note, "sales", "legal")
	return topic == "legal", err
}

// greeting is not shown the note, which is internal and may hold anything.
func greeting(ctx context.Context, model *Model, request Request) (string, error) {
	return model.Write(ctx, greetingPrompt, fmt.Sprintf("%s, %s plan", request.Customer, request.Plan))
}
