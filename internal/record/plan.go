package record

// Planned is a case and the samples that a run asks of it.
type Planned struct {
	Case    *Case `json:"case"`
	Samples []int `json:"samples"`
}

// Graded is a sample with its grade, which is nil until it has been graded.
type Graded struct {
	Sample *Sample `json:"sample"`
	Grade  *Grade  `json:"grade,omitzero"`
}

// Key names one sample of a run.
type Key struct {
	Case  string
	Index int
}

// CasesOf lists a plan's cases.
func CasesOf(plan []Planned) []*Case {
	cases := make([]*Case, len(plan))
	for i := range plan {
		cases[i] = plan[i].Case
	}
	return cases
}
