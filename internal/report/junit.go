package report

import (
	"bufio"
	"encoding/xml"
	"io"
	"iter"
	"strings"

	"holdfast/internal/engine"
	"holdfast/internal/gate"
	"holdfast/internal/record"
)

// detailLimit bounds, in bytes, what is said of one test.
const detailLimit = 16 << 10

func init() {
	RegisterFormat(Format{
		Name: "junit", Ending: ".xml", Write: JUnit,
		Commands: []string{"run", "show", "regrade", "gate", "accept", "compare", "import"},
	})
}

// test is one testcase. Fail is written as a failure and Unmeasured as an error, so that neither reads as a pass.
// Skipped is for what did not pass and does not block.
type test struct {
	name    string
	status  record.Status
	kind    string
	message string
	detail  []string
	seconds float64
	place   gate.Place
}

// testSuite is counted before its tests are read, so that they need not be held.
type testSuite struct {
	name   string
	counts map[record.Status]int
	tests  iter.Seq2[test, error]
}

func suiteOf(name string, tests []test) testSuite {
	counts := map[record.Status]int{}
	for _, t := range tests {
		counts[t.status]++
	}
	return testSuite{name, counts, func(yield func(test, error) bool) {
		for _, t := range tests {
			if !yield(t, nil) {
				return
			}
		}
	}}
}

// JUnit writes a result as JUnit XML, a case a test.
func JUnit(w io.Writer, result any) error {
	var suites []testSuite
	switch result := result.(type) {
	case *gate.Result:
		suites = append(suites, suiteOf(result.Suite, gateTests(result)))
	case *engine.Acceptance:
		suites = append(suites, suiteOf("accept", acceptanceTests(result)))
	case *engine.Comparison:
		suites = append(suites, suiteOf(result.A.Name+" → "+result.B.Name, comparisonTests(result)))
	case runLister:
		for _, run := range result.RunList() {
			suites = append(suites, run.testSuite())
		}
	default:
		return ErrNoRendering
	}
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.WriteString(xml.Header)
	encoder := xml.NewEncoder(out)
	encoder.Indent("", "  ")
	if err := encoder.EncodeElement(suitesXML(suites), xml.StartElement{Name: xml.Name{Local: "testsuites"}}); err != nil {
		return err
	}
	_ = out.WriteByte('\n')
	return out.Flush()
}

type tallyXML struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

func (t *tallyXML) add(counts map[record.Status]int) {
	t.Failures += counts[record.Fail]
	t.Errors += counts[record.Unmeasured]
	t.Skipped += counts[record.Skipped]
	for _, n := range counts {
		t.Tests += n
	}
}

func suitesXML(suites []testSuite) any {
	type suiteXML struct {
		tallyXML
		Tests testSuite `xml:"testcase"`
	}
	all := struct {
		tallyXML
		Suites []suiteXML `xml:"testsuite"`
	}{tallyXML: tallyXML{Name: "holdfast"}}
	for _, suite := range suites {
		suite.name = Clean(suite.name)
		one := suiteXML{tallyXML{Name: suite.name}, suite}
		one.add(suite.counts)
		all.add(suite.counts)
		all.Suites = append(all.Suites, one)
	}
	return all
}

type faultXML struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

type testXML struct {
	Name    string    `xml:"name,attr"`
	Class   string    `xml:"classname,attr"`
	Time    string    `xml:"time,attr"`
	File    string    `xml:"file,attr,omitempty"`
	Line    int       `xml:"line,attr,omitempty"`
	Failure *faultXML `xml:"failure"`
	Error   *faultXML `xml:"error"`
	Skipped *faultXML `xml:"skipped"`
}

// MarshalXML writes each test as it is read.
func (s testSuite) MarshalXML(encoder *xml.Encoder, start xml.StartElement) error {
	for t, err := range s.tests {
		if err != nil {
			return err
		}
		element := testXML{Name: Clean(t.name), Class: s.name, Time: Number(t.seconds), File: Clean(t.place.File), Line: t.place.Line}
		switch t.status {
		case record.Pass:
		case record.Fail:
			element.Failure = t.fault(t.kind)
		case record.Skipped:
			element.Skipped = t.fault("")
		default:
			element.Error = t.fault(string(record.Unmeasured))
		}
		if err := encoder.EncodeElement(element, start); err != nil {
			return err
		}
	}
	return nil
}

func (t test) fault(kind string) *faultXML {
	return &faultXML{kind, Clean(record.Clip(t.message, 2*phraseLimit)), t.details()}
}

// details is the test's lines of evidence, cleaned and clipped.
func (t test) details() string {
	text := strings.Join(t.detail, "\n")
	if len(text) > detailLimit {
		text = strings.ToValidUTF8(text[:detailLimit], "") + "…"
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Clean(line)
	}
	return strings.Join(lines, "\n")
}
