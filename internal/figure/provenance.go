package figure

import (
	"slices"
	"strings"
)

// standing decides which figures of a draft would still be traced with only some of the sources.
type standing struct {
	*tracer
	keep    func(*Source) bool
	kept    func() *pool
	matters func(figure, operand *mention) bool // whether an operand's source counts against a derived figure
	decided map[*traced]bool
}

func (t *tracer) standing(name string, keep func(*Source) bool, matters func(figure, operand *mention) bool) *standing {
	return &standing{t, keep, t.subset(name, keep), matters, map[*traced]bool{}}
}

func (s *standing) holds(f *traced) bool {
	holds, known := s.decided[f]
	if !known {
		holds = s.isStated(f) || f.derivation != nil && s.isDerived(f)
		s.decided[f] = holds
	}
	return holds
}

// isStated does not count a source that only recalls an old figure, or one that has the value among other words
// altogether.
func (s *standing) isStated(f *traced) bool {
	best := 0.0
	if len(f.support) > 0 {
		best = f.support[0].fit
	}
	counts := func(m match) bool {
		return s.keep(m.source) && (!m.isFormer() || f.isFormer()) && (m.fit > 0 || m.fit == best || f.distinctive() || f.Kind == Money)
	}
	return slices.ContainsFunc(f.support, counts) || slices.ContainsFunc(search(f.claim, s.kept(), s.input).support, counts)
}

func (s *standing) isDerived(f *traced) bool {
	if !slices.ContainsFunc(f.derivation.operands, func(o operand) bool { return s.matters(f.mention, o.mention) && !s.holdsOperand(o) }) {
		return true
	}
	again := newDeriver(f.claim)
	again.fromEvidence(s.kept(), s.declared())
	return again.found != nil
}

func (s *standing) holdsOperand(o operand) bool {
	if inDraft := s.byOrigin[o.mention]; inDraft != nil {
		return s.holds(inDraft)
	}
	return s.keep(o.basis[0].source)
}

// outside returns a fact that a figure rests on and that is not kept.
func (s *standing) outside(f *traced) fact {
	facts := f.basis()
	for _, m := range f.support {
		facts = append(facts, m.fact)
	}
	if at := slices.IndexFunc(facts, func(f fact) bool { return !s.keep(f.source) }); at >= 0 {
		return facts[at]
	}
	return fact{}
}

// instead says what the kept sources have in place of a figure.
func (s *standing) instead(f *traced) string {
	if near, _ := s.kept().nearest(f.claim); near.mention != nil && f.fit(near.mention) > 0 && agrees(f.mention, near.mention) == unlike {
		return "; " + near.origin().where() + " has " + near.withImplied()
	}
	return ""
}

// isFormer reports whether a figure is presented as out of date: "the earlier estimate of £3m", "up from £3m", "it was
// £3m in the 2023 plan".
func (m *mention) isFormer() bool {
	cues := m.cues()
	if s := m.sentence; s != nil && m.clause > 0 && !s.clauses[m.clause-1].hasAmount {
		cues |= s.clauses[m.clause-1].cues
	}
	return m.since || cues.has(former) && !m.replaces || cues.has(past) && m.period != period{} && m.block.Table == nil && cues.has(forecasting)
}

func (f *traced) found() bool { return f.derivation != nil || len(f.support) > 0 }

// Current finds the figures that are presented as current but rest only on superseded sources.
func (t *Tracing) Current() Audit {
	audit := Audit{Total: len(t.figures)}
	if !slices.ContainsFunc(t.sources, func(s *Source) bool { return s.SupersededBy != "" }) {
		if len(t.sources) == 0 {
			audit.Unseen = slices.Repeat([]string{"there is no evidence"}, audit.Total)
		}
		return audit
	}
	current := t.standing("current", func(s *Source) bool { return s.SupersededBy == "" },
		func(_, operand *mention) bool { return !operand.isFormer() })
	for _, f := range t.figures {
		if f.status == Unchecked {
			audit.Unseen = append(audit.Unseen, f.explain(&Trace{}))
		}
		if !f.found() || f.isFormer() || f.Kind == Year && f.noun != "" || f.derivation != nil && f.wideCues().has(former) || current.holds(f) {
			continue
		}
		if old := current.outside(f); old.mention != nil {
			message := f.shown() + " rests only on " + old.source.name() + ", which " + old.source.SupersededBy + " supersedes"
			audit.add(t.doc, f.span, message+current.instead(f), current.kept().unread)
		}
	}
	return audit
}

// Authority names the sources that one type of figure must come from.
type Authority struct {
	name  string
	terms []term
	from  []string
}

// NewAuthority takes a kind of figure (money, percent, date), a unit or what it measures (MW, length), or the words for
// a figure; and kinds or ids of evidence.
func NewAuthority(figures string, from []string) Authority {
	var wording line
	wording.nameFrom(figures)
	return Authority{figures, slices.Concat(wording.names...), from}
}

var typeNames = map[Kind]string{
	Money: "money cost price currency financial spend expenditure", Percent: "percent percentage share",
	Points: "percent percentage point", Date: "date", Year: "date year", Time: "time", Number: "number count quantity",
	Measure: "measure measurement quantity",
}

// claimOn says how specifically an authority applies to a figure: by its words more than by its unit, by its unit more
// than by its kind, and 0 if not at all.
func (a Authority) claimOn(c *claim) float64 {
	name := strings.ToLower(a.name)
	isKind := func(kind Kind, word string) bool {
		return slices.ContainsFunc(strings.Fields(typeNames[kind]), func(known string) bool { return stem(known) == word })
	}
	switch u, isUnit := words().units[name]; {
	case isKind(c.Kind, stem(name)):
		return 1
	case isUnit && u.kind == c.Kind && u.name == c.Unit, c.Kind == Measure && words().measures[c.Unit].dimension == name:
		return 2
	case len(a.terms) == 0 || !c.Kind.isAmount() || isUnit:
		return 0
	}
	weight := 0.0
	for _, t := range a.terms {
		found := c.find(t.stem)
		switch {
		case isKind(Money, t.stem) && c.Kind == Money:
			weight += inOwnClause
		case isKind(Money, t.stem), found == nil, found.other, found.weight < inLead:
			return 0
		default:
			weight += found.weight
		}
	}
	return 2 + weight
}

func (a Authority) admits(s *Source) bool {
	return slices.ContainsFunc(a.from, func(name string) bool {
		return strings.EqualFold(name, s.Kind) || name == s.ID || name == withoutEnding(s.ID)
	})
}

// Authoritative finds the figures that do not come from the sources named for their type.
func (t *Tracing) Authoritative(authorities []Authority) Audit {
	var audit Audit
	standings := make([]*standing, len(authorities))
	for _, f := range t.figures {
		rule, most := -1, 0.0
		for i, a := range authorities {
			if claim := a.claimOn(f.claim); claim > most {
				rule, most = i, claim
			}
		}
		if rule < 0 {
			continue
		}
		a, from := authorities[rule], strings.Join(authorities[rule].from, " or ")
		if standings[rule] == nil {
			standings[rule] = t.standing("from "+from, a.admits, func(figure, operand *mention) bool { return figure.Kind == operand.Kind })
		}
		if audit.Total++; standings[rule].holds(f) {
			continue
		}
		message := f.shown() + " must come from " + from + " (the source for " + a.name + "), but "
		if f.found() {
			message += "comes from " + standings[rule].outside(f).describeSource()
		} else {
			message += "is not there"
		}
		audit.add(t.doc, f.span, message+standings[rule].instead(f), standings[rule].kept().unread)
	}
	return audit
}

func (f fact) describeSource() string {
	switch {
	case f.source == nil:
		return "a figure that is out of date there"
	case f.source.Kind == "":
		return f.source.name()
	}
	return f.source.name() + " (" + f.source.Kind + ")"
}
