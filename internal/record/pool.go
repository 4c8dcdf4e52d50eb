package record

// Observation is one named check's mark on one sample.
type Observation struct {
	Case  *Case
	Score *Score
	Mark  *CheckMark // unmeasured and without Facts when the target failed
}

// Pool derives what only a set of samples can say, such as macro F1. It is built once over a list of observations;
// members are indexes into that list, and may repeat.
type Pool interface {
	// Metrics must be quick: a permutation test calls it thousands of times.
	Metrics(members []int) map[string]float64
	// Section says what a reader of the run should look at.
	Section(members []int) Section
	// Moved says which parts changed between two sides.
	Moved(a, b []int) Section
}

// Section is a part of a report that every format can show. One with no title is left out.
type Section struct {
	Check  string   `json:"check"`
	Kind   string   `json:"kind"`
	Title  string   `json:"title"`
	Lines  []string `json:"lines,omitempty"`
	Tables []Table  `json:"-"`
	Data   Value    `json:"data,omitzero"` // the same facts in full, for programs and pages
}

// Table is rows of text for people to read.
type Table struct {
	Title  string
	Header []string
	Rows   [][]string
}
