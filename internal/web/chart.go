package web

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

// chart is one value over time. Places are shares of the drawing, from its top left, so that it fits any width.
type chart struct {
	Title, Latest, Note string
	Alarm               bool
	From, To            string
	Points              []point
	Ticks               []tick
	Line                string // a path through the points, in a box of 100 by 100
	Dense               bool   // too many points to draw each
	LongLabels          bool
}

type point struct {
	Value     *float64 // nil when unknown
	Low, High float64  // a band, when they differ
	Title     string
	Link      link
	Release   bool
	Marked    bool // it is drawn as another shape

	Left, Width, X, Y, BandY, BandHeight float64
}

type tick struct {
	Y     float64
	Label string
}

// scale maps values to shares of an axis that has round ends.
type scale struct{ low, high, step float64 }

// newScale covers a range, and stays within bounds.
func newScale(low, high, least, most float64) scale {
	// A tiny move must not fill the drawing.
	if margin := cmp.Or(max(math.Abs(low), math.Abs(high))/10, 1) - (high - low); margin > 0 {
		low, high = max(low-margin/2, least), min(high+margin/2, most)
	}
	rough := (high - low) / 3
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	step := 10 * power
	for _, factor := range []float64{5, 2, 1} {
		if factor*power >= rough {
			step = factor * power
		}
	}
	const rounding = 1e-9
	return scale{math.Floor(low/step+rounding) * step, math.Ceil(high/step-rounding) * step, step}
}

func (s scale) share(value float64) float64 { return (value - s.low) / (s.high - s.low) }

func (s scale) values() (values []float64) {
	for i := range int(math.Round((s.high-s.low)/s.step)) + 1 {
		values = append(values, math.Round(s.low/s.step+float64(i))*s.step)
	}
	return values
}

// lay places the points, of which one at least must have a value. A share stays between 0 and 1.
func (c *chart) lay(write func(float64) string, isShare bool) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range c.Points {
		if p.Value != nil {
			low, high = min(low, *p.Value, p.Low), max(high, *p.Value, p.High)
		}
	}
	most := math.Inf(1)
	if isShare {
		most = max(1, high)
	}
	axis := newScale(low, high, min(0, 2*low), most)
	if high == 0 && low == 0 {
		axis = scale{0, 1, 0.5}
	}
	for _, value := range axis.values() {
		c.Ticks = append(c.Ticks, tick{1 - axis.share(value), write(value)})
		c.LongLabels = c.LongLabels || len(write(value)) > 7
	}
	var line strings.Builder
	pen, width := "M", 1/float64(len(c.Points))
	for i := range c.Points {
		p := &c.Points[i]
		if p.Left, p.Width, p.X = float64(i)*width, width, (float64(i)+0.5)*width; p.Value == nil {
			pen = "M"
			continue
		}
		p.Y, p.BandY, p.BandHeight = 1-axis.share(*p.Value), 1-axis.share(p.High), axis.share(p.High)-axis.share(p.Low)
		fmt.Fprintf(&line, "%s%.2f %.2f", pen, 100*p.X, 100*p.Y)
		pen = "L"
	}
	c.Line, c.Dense = line.String(), len(c.Points) > 40
}

func wholePercent(share float64) string {
	return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.2f", 100*share), "0"), ".") + "%"
}
