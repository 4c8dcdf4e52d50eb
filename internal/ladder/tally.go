package ladder

import (
	"fmt"

	"holdfast/internal/record"
)

// Tally is what the ladder needs from a coverage check, which keeps it in its verdict's Facts.
type Tally struct {
	Questions  int  `json:"questions"` // those that apply
	Unanswered int  `json:"unanswered"`
	Unknown    int  `json:"unknown,omitzero"`
	Sections   int  `json:"sections,omitzero"`  // required ones that are empty or unanswered
	Undecided  int  `json:"undecided,omitzero"` // required ones with no answer but what is unknown
	Tables     int  `json:"tables,omitzero"`    // mostly empty
	Unseen     int  `json:"unseen,omitzero"`    // parts of the draft that could not be read
	NoTemplate bool `json:"no_template,omitzero"`

	Doubt string `json:"doubt,omitzero"` // why the first unknown question is unknown
}

const noTemplate = "there is no template to hold the draft against"

// Within says whether at most a share of the questions are unanswered, whichever way the unknown ones would go.
func (t Tally) Within(limit float64) (record.Status, string) {
	const rounding = 1e-9
	allowed := int(limit*float64(t.Questions) + rounding)
	summary := fmt.Sprintf("%d of %s, and the limit is %d", t.Unanswered, record.Count(t.Questions, "question"), allowed)
	if t.Unknown > 0 {
		summary += fmt.Sprintf("; %d more could not be measured", t.Unknown)
	}
	switch {
	case t.NoTemplate:
		return record.Unmeasured, noTemplate
	case t.Questions == 0:
		return record.Unmeasured, "every question was set aside"
	case t.Unanswered > allowed:
		return record.Fail, summary
	case t.Unanswered+t.Unknown > allowed:
		return record.Unmeasured, summary
	}
	return record.Pass, summary
}

func (t Tally) sections() (record.Status, string) {
	switch {
	case t.Sections > 0:
		return record.Fail, record.Count(t.Sections, "required section") + " empty or not answered"
	case t.NoTemplate:
		return record.Unmeasured, noTemplate
	case t.Undecided > 0:
		return record.Unmeasured, record.Count(t.Undecided, "required section") + " could not be measured"
	}
	return record.Pass, "every required section is answered"
}

func (t Tally) tables() (record.Status, string) {
	if t.Tables > 0 {
		return record.Fail, record.Count(t.Tables, "table") + " mostly empty"
	}
	return record.Pass, "none is mostly empty"
}
