package main

// Prompt is instructions and worked examples, which a small model follows better than instructions.
type Prompt struct {
	Instructions string
	Examples     [][2]string // an input and its reply
}

var requestPrompt = Prompt{
	Instructions: "Say in a few words what the customer asks for.",
	Examples: [][2]string{
		{"They need premium support.", "premium support"},
		{"They asked for a lower price.", "a lower price"},
		{"Book a training course for them.", "training course"},
		{"They want a new warranty clause.", "warranty clause"},
		{"Nothing new.", "nothing"},
		{"We offered support but they declined.", "nothing"},
	},
}

var subjectPrompt = Prompt{
	Instructions: "Write a short subject line for a renewal email.",
	Examples:     [][2]string{{"Northgate, starter plan", "Northgate: your starter plan renewal"}},
}

var greetingPrompt = Prompt{
	Instructions: "Thank the customer for renewing, in one short sentence. Never mention a price.",
	Examples:     [][2]string{{"Northgate, starter plan", "Thank you, Northgate, for renewing your starter plan."}},
}
