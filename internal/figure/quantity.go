// Package figure finds the quantities in a text and traces each one to evidence, by code alone.
package figure

// Kind is what a quantity measures.
type Kind uint8

// The kinds of quantity.
const (
	Number  Kind = iota // a count, or a number with no unit
	Money               // Unit is the currency's symbol or code
	Percent             // a share or a relative change
	Points              // percentage points; basis points are converted
	Measure             // Unit is a physical unit or a length of time
	Year                // four digits that read as a year
	Date
	Time // Value is minutes after midnight
)

func (k Kind) String() string {
	return [...]string{"number", "money", "percent", "points", "measure", "year", "date", "time"}[k]
}

// isAmount reports whether quantities of this kind can be rounded, added and compared.
func (k Kind) isAmount() bool { return k <= Measure }

// Hedge is a word that loosens a figure.
type Hedge uint8

// The hedges.
const (
	Exact Hedge = iota
	About
	Over
	Under
)

// Day is a date. A part that was not written is 0.
type Day struct {
	Year       int16
	Month, Day int8
}

// Quantity is one figure as it was written.
type Quantity struct {
	Text       string
	Start, End int     // in bytes of the scanned text
	Value      Decimal // signed, with its scale applied: £4.2m is 42 × 10^5
	Unit       string
	Day        Day
	Kind       Kind
	Hedge      Hedge
	Scale      int8 // the power of ten of its scale word, such as 6 for "million"
	Spelled    bool // written in words

	noun        string // the stem of what it counts
	first, last int32  // its tokens
	label       bool   // it numbers or names something, as in "section 4" or "COVID-19"
	ambiguous   bool   // a time with no am or pm, or a date whose day and month could be swapped
	bracketed   bool   // in brackets, which in accounts mean a negative
	modifies    bool   // hyphenated to a word, as in "three-phase"
	move        int8   // 1 when it is the size of a rise, -1 of a fall
	metres      bool   // "30m", which is read as millions but may be a length
	fused       bool   // written as one word with letters that are no known unit, so perhaps a name
	implicit    bool   // words that only imply it, such as "a fortnight"
	article     bool   // the "a" that stands for 1 in a list of counts
	decade      bool   // a year that stands for ten, as in "the 1960s"
	hour        bool   // a bare number that may be a time of day
	joined      bool   // the second of a pair such as "4 to 5" or "7-15"
}

// Scan lists the figures in a text, in order. List, section and citation numbers are not figures.
func Scan(text string) []Quantity {
	var figures []Quantity
	for _, q := range scan(text, tokenize(text, nil), false) {
		if !q.label && !q.implicit && !q.article {
			figures = append(figures, q)
		}
	}
	return figures
}
