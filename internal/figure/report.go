package figure

import (
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/record"
)

// Trace is one figure of a draft and where it comes from. Offsets count code points.
type Trace struct {
	Text    string   `json:"text"`
	Start   int      `json:"start"`
	End     int      `json:"end"`
	Place   string   `json:"place"`
	Kind    string   `json:"kind"`
	Status  Status   `json:"status"`
	Match   string   `json:"match,omitzero"`   // exact, rounded, converted or within its bound
	Working string   `json:"working,omitzero"` // for a derived figure
	Message string   `json:"message,omitzero"` // why it is neither traced nor derived
	Sources []Origin `json:"sources,omitempty"`
	Nearest *Origin  `json:"nearest,omitzero"`
}

// Origin is a figure in the evidence. Offsets count code points in the source's text, as `holdfast read --all` prints it.
type Origin struct {
	Source  string `json:"source"`
	Text    string `json:"text"`
	Start   int    `json:"start"`
	End     int    `json:"end"`
	Place   string `json:"place"`
	Excerpt string `json:"excerpt"` // its sentence or row
}

// Faulty reports whether the figure draws a finding.
func (t *Trace) Faulty() bool {
	return t.Status != Traced && t.Status != Derived && t.Status != Unchecked
}

// Finding reports the figure as a fault.
func (t *Trace) Finding() record.Finding {
	return record.Finding{Message: t.Message, Text: t.Text, Start: t.Start, End: t.End, Place: t.Place}
}

const (
	maxOrigins    = 12
	idLength      = 60
	excerptLength = 200
)

func (t *tracer) describe() []Trace {
	traces := make([]Trace, len(t.figures))
	for i, f := range t.figures {
		at := t.doc.Finding(f.span, "")
		trace := Trace{Text: at.Text, Start: at.Start, End: at.End, Place: at.Place, Kind: f.Kind.String(), Status: f.status}
		switch f.status {
		case Derived:
			trace.Working = f.derivation.working
			fallthrough
		case Traced, Uncited:
			basis := f.basis()
			for _, source := range basis[:min(len(basis), maxOrigins)] {
				trace.Sources = append(trace.Sources, *source.origin())
			}
		default:
			trace.Nearest = t.nearestTo(f).origin()
		}
		if f.status == Traced {
			trace.Match = f.support[0].likeness.String()
		}
		trace.Message = f.explain(&trace)
		traces[i] = trace
	}
	return traces
}

func (t *tracer) nearestTo(f *traced) fact {
	switch {
	case f.status == Misplaced && (f.rival.mention != nil || f.Kind == Time):
		return f.rival
	case f.status == Miscited:
		return f.support[0].fact
	}
	pools := t.poolsOf(f)
	if !f.firm || len(pools) == 0 {
		pools = []*pool{t.all(), t.input}
	}
	var best fact
	most := 0.0
	for _, p := range pools {
		if near, merit := p.nearest(f.claim); merit > most {
			best, most = near, merit
		}
	}
	return best
}

func (s *Source) name() string { return record.Clip(s.ID, idLength) }

func (f fact) origin() *Origin {
	if f.mention == nil {
		return nil
	}
	doc := f.source.Document
	at := doc.Finding(f.span, "")
	return &Origin{Source: f.source.name(), Text: f.withImplied(), Start: at.Start, End: at.End, Place: at.Place, Excerpt: excerpt(doc, f.mention)}
}

// withImplied writes a figure with the scale and unit that its table gives it: "4.2 (£ million)".
func (m *mention) withImplied() string {
	var implied []string
	if m.bare && m.Kind != Number && m.Kind != Measure {
		implied = append(implied, map[Kind]string{Percent: "%", Points: "points"}[m.Kind]+m.Unit)
	}
	if scale := map[int]string{3: "thousand", 6: "million", 9: "billion"}[m.Value.Exp-m.printed.Exp]; scale != "" {
		implied = append(implied, scale)
	}
	if len(implied) == 0 {
		return m.shown()
	}
	return m.shown() + " (" + strings.Join(implied, " ") + ")"
}

// excerpt is a figure's sentence, or else its line, cut to the part around it.
func excerpt(doc *document.Document, m *mention) string {
	start, end := max(0, m.span.Start-excerptLength/2), min(len(doc.Text), m.span.End+excerptLength/2)
	if s := m.sentence; s != nil {
		start, end = min(max(start, s.Start), m.span.Start), max(min(end, s.End), m.span.End)
	} else {
		start += strings.LastIndexByte(doc.Text[start:m.span.Start], '\n') + 1
		if length := strings.IndexByte(doc.Text[m.span.End:end], '\n'); length >= 0 {
			end = m.span.End + length
		}
	}
	return strings.TrimSpace(strings.ToValidUTF8(doc.Text[start:end], ""))
}

// where names a source and the place in it.
func (o *Origin) where() string { return strings.TrimSuffix(o.Source+", "+o.Place, ", ") }

func (f *traced) explain(trace *Trace) string {
	figure, nearest := f.shown(), ""
	if near := trace.Nearest; near != nil {
		nearest = "; the nearest is " + near.Text + " in " + near.where()
	}
	switch f.status {
	case Unchecked:
		if f.unread == nil {
			return "there is no evidence to trace " + figure + " to: give the case `evidence`, set fields.evidence, or give grade --evidence"
		}
		return figure + " was not found, but " + f.unread.name() + " could not be read in full"
	case Uncited:
		return figure + " cites no source; it is in " + trace.Sources[0].where()
	case Miscited:
		return figure + " is not in " + f.citedNames() + "; it is in " + trace.Nearest.where()
	case Misplaced:
		there := f.elsewhere.origin()
		if near := trace.Nearest; near != nil && *near == *there {
			nearest = ""
		} else if f.rival.mention != nil {
			nearest = "; " + near.where() + " has " + near.Text
		}
		return figure + " is given for something else, in " + there.where() + nearest
	case Untraced:
		if f.firm {
			return figure + " is not in " + f.citedNames() + nearest
		}
		return figure + " is not in the evidence" + nearest
	default:
		return ""
	}
}

func (f *traced) citedNames() string {
	var names []string
	for _, citation := range f.cited[:min(len(f.cited), maxNamedRows)] {
		if citation.Source == nil {
			names = append(names, record.Clip(citation.Name, idLength)+" (no such source)")
		} else {
			names = append(names, citation.Source.name())
		}
	}
	return strings.Join(names, " or ") + ", which it cites"
}

// Audit is the result of holding a draft's figures or citations to one rule.
type Audit struct {
	Total    int // how many the rule applied to
	Findings []record.Finding
	Unseen   []string // for each that could not be decided, why
	Metrics  map[string]float64
	Traces   []Trace
}

// Figures reports the figures that are neither traced nor derived.
func (t *Tracing) Figures() Audit {
	audit := Audit{Total: len(t.figures), Traces: t.Traces(), Metrics: map[string]float64{"traced": 0, "derived": 0}}
	for i := range audit.Traces {
		switch trace := &audit.Traces[i]; {
		case trace.Faulty():
			audit.Findings = append(audit.Findings, trace.Finding())
		case trace.Status == Unchecked:
			audit.Unseen = append(audit.Unseen, trace.Message)
		default:
			audit.Metrics[string(trace.Status)]++
		}
	}
	return audit
}

// add reports a fault, unless a source that could not be read in full leaves it in doubt.
func (a *Audit) add(doc *document.Document, span document.Span, message string, unread *Source) {
	if unread != nil {
		a.Unseen = append(a.Unseen, message+", but "+unread.name()+" could not be read in full")
		return
	}
	a.Findings = append(a.Findings, doc.Finding(span, message))
}
