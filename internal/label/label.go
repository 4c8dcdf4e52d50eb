// Package label keeps people's verdicts, and measures judges against them.
package label

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"holdfast/internal/disk"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// The files that hold labels, relative to the suite.
const (
	RulingsFile = "labels/rulings.jsonl"
	JudgesFile  = "labels/judges.jsonl"
)

const formatVersion = 1

// ErrNoName means that a label would not say who gave it.
var ErrNoName = errors.New("a label must say who gave it: add --by NAME, or set git's user.name")

// What a person can say: pass or fail of an output, and one of the other three of a judge's finding.
const (
	Pass       = "pass"
	Fail       = "fail"
	Real       = "real"
	Overstated = "overstated"
	Wrong      = "wrong"
)

// Label is what one person said of one item. It is one line of a file.
type Label struct {
	Version int       `json:"version,omitzero"`
	Case    string    `json:"case"`
	Check   string    `json:"check,omitzero"`
	Part    string    `json:"part,omitzero"`
	Human   string    `json:"human"`
	By      string    `json:"by,omitzero"`
	Note    string    `json:"note,omitzero"`
	Judge   string    `json:"judge,omitzero"`  // pass or fail; empty in a ruling
	Reason  string    `json:"reason,omitzero"` // the judge's
	Text    string    `json:"text"`            // the start of what was ruled on, for whoever reads the file
	Item    string    `json:"item,omitzero"`   // a hash of exactly what was ruled on
	Prompt  string    `json:"prompt,omitzero"` // the judge's fingerprint
	Run     string    `json:"run,omitzero"`
	At      time.Time `json:"at,omitzero"`
}

// OfFinding reports whether a word is one that people say of a finding.
func OfFinding(word string) bool { return word == Real || word == Overstated || word == Wrong }

// ParseWord reads a person's or a judge's verdict in the usual spellings. A blank gives the empty word.
func ParseWord(text string) (string, error) {
	switch word := strings.ToLower(strings.TrimSpace(text)); word {
	case "", "null":
		return "", nil
	case Pass, "passed", "p", "true", "yes", "y", "1", "1.0", "correct":
		return Pass, nil
	case Fail, "failed", "f", "false", "no", "n", "0", "0.0", "incorrect":
		return Fail, nil
	case Real, "r":
		return Real, nil
	case Overstated, "o":
		return Overstated, nil
	case Wrong, "w":
		return Wrong, nil
	}
	return "", fmt.Errorf("%q is not a verdict: write pass or fail (true or false), or real, overstated or wrong", record.Clip(text, 40))
}

// Read parses a file of labels, which need not exist.
func Read(read func(path string) ([]byte, error), path string) ([]Label, error) {
	content, err := read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var labels []Label
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(content, []byte("\ufeff"))) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		label, err := parse(line)
		if err != nil {
			return nil, &spec.Error{File: path, Line: number, Message: err.Error()}
		}
		labels = append(labels, label)
	}
	return labels, nil
}

func parse(line []byte) (label Label, err error) {
	switch err = record.Unmarshal(line, &label); {
	case label.Version > formatVersion:
		return label, fmt.Errorf("this label is in format %d, and this holdfast reads %d: upgrade it", label.Version, formatVersion)
	case err != nil || label.Version < 1 || label.Item == "":
		return label, errors.New("this line is not a label: mend or remove it, and add labels with `holdfast label`")
	case strings.TrimSpace(label.By) == "":
		return label, errors.New("this label does not say who gave it: fill in `by`")
	}
	if label.Human, err = ParseWord(label.Human); err == nil && label.Human == "" {
		err = errors.New("this label has no verdict under `human`: mend or remove it")
	}
	return label, err
}

// Append adds labels to a suite's files: rulings to one, and labels on judges to the other.
func Append(dir string, labels ...Label) error {
	lines := map[string][]byte{}
	for _, label := range labels {
		label.Version = formatVersion
		path := JudgesFile
		if label.Judge == "" {
			path = RulingsFile
		}
		lines[path] = append(append(lines[path], record.ValueOf(label)...), '\n')
	}
	for path, text := range lines {
		if err := AppendLines(filepath.Join(dir, path), text); err != nil {
			return err
		}
	}
	return nil
}

// AppendLines adds whole lines to a file of labels.
func AppendLines(path string, lines []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	// With this, git keeps both sides' lines when two people have labelled on different branches.
	attributes := filepath.Join(filepath.Dir(path), ".gitattributes")
	if _, err := os.Stat(attributes); err != nil {
		if err := os.WriteFile(attributes, []byte("*.jsonl merge=union eol=lf\n"), 0o666); err != nil {
			return err
		}
	}
	return disk.AppendLines(path, lines)
}
