package document

import (
	"html"
	"strconv"
	"strings"
)

// scanner walks the tags of an Office file's XML. It exists because encoding/xml takes over ten times as long, and
// because annotating needs each tag's offset. It allocates nothing, and expands no entity but the standard ones.
type scanner struct {
	xml string
	at  int // just past the current tag

	start        int    // of the current tag
	prefix, name string // of the current tag
	attributes   string
	opens        bool // false for an end tag; an empty element is reported as both, in turn
	pendingEnd   bool
	depth        int // of elements open after the current tag
}

// maxDepth bounds recursion. Word's own files stay under 100.
const maxDepth = 1000

// next moves to the next tag, and is false at the end of the text.
func (s *scanner) next() bool {
	if s.pendingEnd {
		s.pendingEnd, s.opens = false, false
		s.depth--
		return true
	}
	for s.depth < maxDepth {
		open := strings.IndexByte(s.xml[s.at:], '<')
		if open < 0 || s.at+open+1 == len(s.xml) {
			break
		}
		s.start = s.at + open
		if kind := s.xml[s.start+1]; kind != '?' && kind != '!' {
			return s.readTag()
		}
		closer := ">"
		if strings.HasPrefix(s.xml[s.start:], "<!--") {
			closer = "-->"
		} else if strings.HasPrefix(s.xml[s.start:], "<![CDATA[") {
			closer = "]]>"
		}
		length := strings.Index(s.xml[s.start:], closer)
		if length < 0 {
			break
		}
		s.at = s.start + length + len(closer)
	}
	s.at = len(s.xml)
	return false
}

func (s *scanner) readTag() bool {
	xml, at := s.xml, s.start+1
	if s.opens = xml[at] != '/'; !s.opens {
		at++
	}
	nameStart := at
	s.prefix = ""
	for ; at < len(xml) && xml[at] > ' ' && xml[at] != '>' && xml[at] != '/'; at++ {
		if xml[at] == ':' {
			s.prefix, nameStart = xml[nameStart:at], at+1
		}
	}
	s.name = xml[nameStart:at]
	nameEnd := at
	for ; at < len(xml) && xml[at] != '>'; at++ {
		if quote := xml[at]; quote == '"' || quote == '\'' {
			at += strings.IndexByte(xml[at+1:], quote) + 1
		}
	}
	if at >= len(xml) {
		s.at = len(xml)
		return false
	}
	s.attributes, s.at = xml[nameEnd:at], at+1
	s.pendingEnd = s.opens && xml[at-1] == '/'
	if s.opens {
		s.depth++
	} else {
		s.depth--
	}
	return true
}

// within moves to the next opening tag inside the element that opened at a depth, and is false at that element's end.
func (s *scanner) within(depth int) bool {
	for s.depth >= depth && s.next() {
		if s.opens {
			return true
		}
	}
	return false
}

// skip moves to the end of the current element.
func (s *scanner) skip() {
	for depth := s.depth; s.depth >= depth; {
		if !s.next() {
			return
		}
	}
}

// attribute returns the current tag's attribute of a name, whatever its prefix.
func (s *scanner) attribute(name string) string {
	for rest := s.attributes; ; {
		key, after, found := strings.Cut(rest, "=")
		if after = strings.TrimLeft(after, " \t\r\n"); !found || after == "" {
			return ""
		}
		var value string
		value, rest, _ = strings.Cut(after[1:], after[:1])
		if key = strings.TrimSpace(key); key[strings.IndexByte(key, ':')+1:] == name {
			return html.UnescapeString(value)
		}
	}
}

// number is an attribute as an integer, or 0.
func (s *scanner) number(name string) int {
	number, _ := strconv.Atoi(s.attribute(name))
	return number
}

// enabled reads a switch such as <w:vanish/> or <w:vanish w:val="0"/>.
func (s *scanner) enabled() bool {
	value := s.attribute("val")
	return value != "0" && value != "false" && value != "off"
}

// rawText is the text between the current tag and the next, still escaped.
func (s *scanner) rawText() string {
	if s.pendingEnd {
		return ""
	}
	text, _, _ := strings.Cut(s.xml[s.at:], "<")
	return text
}

func (s *scanner) text() string {
	if data, found := strings.CutPrefix(s.xml[s.at:], "<![CDATA["); found && !s.pendingEnd {
		text, _, _ := strings.Cut(data, "]]>")
		return text
	}
	return html.UnescapeString(s.rawText())
}
