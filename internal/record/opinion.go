package record

// Opinion is what a judge said of one statement. It rides on the call that it came from, which holds what the judge saw.
type Opinion struct {
	Check     string     `json:"check"`
	Part      string     `json:"part,omitzero"` // the defect, or the step of a tree
	Prompt    string     `json:"prompt"`        // a hash of the model and its instructions, to which calibration is bound
	Statement string     `json:"statement"`
	Pass      bool       `json:"pass"`
	Citations []Citation `json:"citations,omitempty"`
}

// Citation is one ground for a judge's verdict.
type Citation struct {
	Quote  string `json:"quote,omitzero"`
	Reason string `json:"reason"`
}
