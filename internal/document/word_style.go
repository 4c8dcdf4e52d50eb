package document

import (
	"cmp"
	"strconv"
	"strings"
)

// wordFormat is what matters of a paragraph's or a style's properties.
type wordFormat struct {
	style    string // the one that it builds on
	heading  int    // its level, from 1; -1 for body text whatever the style says
	list     string // the id of its numbering
	level    int    // in that list, from 1
	contents bool
	title    bool
	deleted  bool // its paragraph mark is
}

func readWordFormat(s *scanner) wordFormat {
	var format wordFormat
	for depth := s.depth; s.within(depth); {
		switch s.name {
		case "pStyle", "basedOn":
			format.style = s.attribute("val")
		case "name":
			format.name(strings.ToLower(s.attribute("val")))
		case "outlineLvl":
			if format.heading = s.number("val") + 1; format.heading > 9 {
				format.heading = -1
			}
		case "numId":
			format.list = s.attribute("val")
		case "ilvl":
			format.level = s.number("val") + 1
		case "del", "moveFrom":
			format.deleted = true
		case "pPrChange", "sectPr":
			s.skip()
		}
	}
	return format
}

// name reads a built-in style's name, which is English in every language of Word.
func (f *wordFormat) name(name string) {
	if level, found := strings.CutPrefix(name, "heading"); found {
		f.heading, _ = strconv.Atoi(strings.TrimSpace(level))
	} else if name == "title" {
		f.heading, f.title = 1, true
	}
	f.contents = strings.HasPrefix(name, "toc ") || name == "table of figures"
}

// wordStyles holds the styles by id.
type wordStyles map[string]wordFormat

func (styles wordStyles) visit(s *scanner) {
	if s.name == "style" {
		id := s.attribute("styleId")
		styles[id] = readWordFormat(s)
	}
}

const maxStyleChain = 20

// resolve fills what a paragraph leaves unsaid from its style, and from the styles that that builds on.
func (styles wordStyles) resolve(format wordFormat) wordFormat {
	id := format.style
	for chain := 0; id != "" && chain < maxStyleChain; chain++ {
		style, defined := styles[id]
		if !defined {
			style.name(strings.ToLower(id))
		}
		format.heading, format.list = cmp.Or(format.heading, style.heading), cmp.Or(format.list, style.list)
		format.level, format.contents = cmp.Or(format.level, style.level), format.contents || style.contents
		format.title, id = format.title || style.title, style.style
	}
	if format.contents {
		format.heading = 0
	}
	return format
}

const listLevels = 9

type listLevel struct {
	start         int
	format, label string // such as "lowerRoman" and "%1.%2"
	legal         bool   // every level in its label is decimal
}

// listShape is how a list counts, and how far it has. Lists of one shape share their count.
type listShape struct {
	levels [listLevels]listLevel
	counts [listLevels]int // how many items each level has had, added to its start
}

type wordList struct {
	shape    string
	restarts map[int]int // by level: where it starts again, the first time that this list is used
}

// wordNumbering works out the numbers that Word shows before list items and headings, and does not store.
type wordNumbering struct {
	shapes map[string]*listShape
	lists  map[string]*wordList
}

func newWordNumbering() *wordNumbering {
	return &wordNumbering{map[string]*listShape{}, map[string]*wordList{}}
}

func (n *wordNumbering) visit(s *scanner) {
	switch s.name {
	case "abstractNum":
		id := s.attribute("abstractNumId")
		n.shapes[id] = readListShape(s)
	case "num":
		list, level := &wordList{restarts: map[int]int{}}, 0
		n.lists[s.attribute("numId")] = list
		for depth := s.depth; s.within(depth); {
			switch s.name {
			case "abstractNumId":
				list.shape = s.attribute("val")
			case "lvlOverride":
				level = s.number("ilvl")
			case "startOverride":
				list.restarts[level] = s.number("val")
			}
		}
	}
}

func readListShape(s *scanner) *listShape {
	shape := &listShape{}
	level := &shape.levels[0]
	for depth := s.depth; s.within(depth); {
		switch s.name {
		case "lvl":
			level = &shape.levels[min(max(s.number("ilvl"), 0), listLevels-1)]
		case "start":
			level.start = s.number("val")
		case "numFmt":
			level.format = s.attribute("val")
		case "lvlText":
			level.label = s.attribute("val")
			level.label = strings.ToValidUTF8(level.label[:min(len(level.label), nameLimit)], "")
		case "isLgl":
			level.legal = s.enabled()
		}
	}
	return shape
}

// next counts a paragraph and returns its label, which is empty outside a list.
func (n *wordNumbering) next(format wordFormat) string {
	list := n.lists[format.list]
	if list == nil || n.shapes[list.shape] == nil {
		return ""
	}
	shape, at := n.shapes[list.shape], min(max(format.level, 1), listLevels)-1
	level := shape.levels[at]
	if level.format == "bullet" {
		return "-"
	}
	shape.counts[at]++
	if start, restarts := list.restarts[at]; restarts {
		shape.counts[at] = start - level.start + 1
		delete(list.restarts, at)
	}
	clear(shape.counts[at+1:])
	label := level.label
	for i, above := range shape.levels[:at+1] {
		if shape.counts[i] == 0 && i < at {
			shape.counts[i] = 1
		}
		if level.legal {
			above.format = "decimal"
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), listNumber(above.start+shape.counts[i]-1, above.format))
	}
	return tidy(label)
}

func listNumber(number int, format string) string {
	text := strconv.Itoa(number)
	switch {
	case format == "none":
		return ""
	case number < 1 || number > 500:
	case strings.HasSuffix(format, "Roman"):
		text = roman(number)
	case strings.HasSuffix(format, "Letter"):
		text = strings.Repeat(string(rune('a'+(number-1)%26)), (number-1)/26+1)
	}
	if strings.HasPrefix(format, "upper") {
		return strings.ToUpper(text)
	}
	return text
}

func roman(number int) string {
	var text strings.Builder
	letters := strings.Fields("m cm d cd c xc l xl x ix v iv i")
	for i, value := range []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
		for ; number >= value; number -= value {
			text.WriteString(letters[i])
		}
	}
	return text.String()
}
