package suite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"holdfast/internal/disk"
	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/table"
)

const byteOrderMark = "\ufeff"

// Edit sets keys of a case where it is written, and keeps the file's comments and layout.
func (s *Suite) Edit(c *record.Case, changes []spec.Member) error {
	err := rewrite(c.Origin.File, func(text string) (edited string, err error) {
		for _, change := range changes {
			if text, err = s.setInCase(text, c.Origin, change); err != nil {
				return "", err
			}
		}
		return text, nil
	})
	if err == nil {
		return nil
	}
	var wanted []string
	for _, change := range changes {
		wanted = append(wanted, "`"+change.Key+": "+record.Clip(change.Value.Text(), 60)+"`")
	}
	return spec.Errorf(c.Origin, "case %q: %v: give it %s by hand", c.ID, err, strings.Join(wanted, " and "))
}

func (s *Suite) setInCase(text string, origin record.Origin, change spec.Member) (string, error) {
	switch {
	case origin.Line == 0:
		return setKey(text, origin.Pointer, change.Key, change.Value)
	case !slices.Contains([]string{".json", ".jsonl", ".ndjson"}, extension(origin.File)):
		return table.SetCell(origin, text, s.TableOptions(), change.Key, change.Value.Text())
	}
	return table.EditObject(origin, text, func(object string) (string, error) {
		for _, member := range (spec.Node{Value: record.String(object).Parsed()}).Members() {
			if table.Fold(member.Key) == change.Key {
				return setKey(object, "", member.Key, change.Value)
			}
		}
		return setKey(object, "", change.Key, change.Value)
	})
}

// rewrite replaces a text file, which need not exist, once all of its new content is on disk.
func rewrite(path string, change func(text string) (string, error)) error {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if !utf8.Valid(content) {
		return errors.New("holdfast edits only UTF-8 text")
	}
	text, marked := strings.CutPrefix(string(content), byteOrderMark)
	if text, err = change(text); err != nil {
		return err
	} else if marked {
		text = byteOrderMark + text
	}
	return disk.Write(path, []byte(text))
}

// Append adds cases to the list in a YAML file. A new file starts with a comment.
func Append(path, comment string, cases []record.Value) error {
	err := rewrite(path, func(text string) (string, error) {
		before, err := spec.Parse(path, []byte(text))
		if err != nil {
			return "", err
		}
		var want []record.Value
		for _, item := range before.Items() {
			want = append(want, item.Value)
		}
		newline := newlineOf(text)
		if text == "" {
			text = "# " + comment
		}
		added := map[bool]string{false: "\n"}[strings.HasSuffix(text, "\n")]
		for _, c := range cases {
			added += "\n-" + blockText(c, "  ", true)
		}
		text += strings.ReplaceAll(added, "\n", newline)
		if after, err := spec.Parse(path, []byte(text)); err != nil || after.Value != record.ValueOf(append(want, cases...)) {
			return "", errors.New("the new cases cannot be added to it as a list: name another file with --out")
		}
		return text, nil
	})
	if _, placed := errors.AsType[*spec.Error](err); err != nil && !placed {
		return fmt.Errorf("%s: %w", path, err)
	}
	return err
}

// PathFor says where a new file of cases belongs: in the first place that `cases:` would find it, or else in cases/.
func (s *Suite) PathFor(name string) string {
	for _, item := range s.Root.Get("cases").Items() {
		written := item.Value.Text()
		base, _ := doublestar.SplitPattern(filepath.ToSlash(written))
		info, missing := os.Stat(s.Path(written))
		switch inside := filepath.Join(s.Path(base), name); {
		case !item.Value.IsString():
		case isGlob(written) && s.Reads(inside):
			return inside
		case isGlob(written):
		case missing == nil && info.IsDir(), missing != nil && extension(written) == "":
			return filepath.Join(s.Path(written), name)
		case missing != nil && IsYAML(written):
			return s.Path(written)
		}
	}
	return filepath.Join(s.Dir, "cases", name)
}

// Reads reports whether `cases:` takes in a file.
func (s *Suite) Reads(path string) bool {
	path, _ = filepath.Abs(path)
	return slices.ContainsFunc(s.Root.Get("cases").Items(), func(item spec.Node) bool {
		named, _ := filepath.Abs(s.Path(item.Value.Text()))
		matches, _ := doublestar.PathMatch(named, path)
		return item.Value.IsString() && (matches || named == path || strings.HasPrefix(path, named+string(filepath.Separator)))
	})
}

// Include adds a file inside the suite's folder to `cases:` in holdfast.yaml.
func (s *Suite) Include(path string) error {
	return rewrite(filepath.Join(s.Dir, FileName), func(text string) (string, error) { return addPath(text, "cases", s.storedName(path)) })
}
