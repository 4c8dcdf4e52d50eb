package document

// Measurements are the plain counts of what a document states.
type Measurements struct {
	Words    int `json:"words"`
	Sections int `json:"sections"`
	Tables   int `json:"tables"`
	Gaps     int `json:"gaps"`
}

// Measure counts a document's words, headed sections, tables and marked gaps.
func (d *Document) Measure(gaps *Gaps) Measurements {
	m := Measurements{Sections: len(d.Sections) - 1, Tables: len(d.Tables)}
	for _, passage := range d.Passages() {
		m.Words += CountWords(passage.Text)
		m.Gaps += len(gaps.Find(passage.Text))
	}
	return m
}
