package baseline

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
)

// Git must not change line ends in files that are named by their hash.
const gitAttributes = "* -text\n"

// Draft is a baseline about to be written.
type Draft struct {
	Terms     Terms
	Recording Recording // of the entries that are new; Write fills in its Cases
	Entries   iter.Seq2[*Entry, error]
	Previous  *Baseline // nil for the first
	Files     interface {
		Get(hash string) ([]byte, error)
	}
}

// Write replaces the baseline in a suite's folder, whole or not at all. scratch is a folder on the same file system
// that git ignores.
func Write(suiteDir, scratch string, draft Draft) error {
	if err := checkReplaceable(suiteDir); err != nil {
		return err
	}
	w := &writer{Draft: draft, dir: filepath.Join(scratch, "baseline.writing"), kept: map[string]bool{}, firstUser: map[string]string{}, refold: map[string]bool{}}
	if err := os.RemoveAll(w.dir); err != nil {
		return err
	}
	if err := w.write(); err != nil {
		_ = os.RemoveAll(w.dir)
		return fmt.Errorf("writing the baseline: %w", err)
	}
	ready, replaced := filepath.Join(scratch, readyFolder), filepath.Join(scratch, replacedFolder)
	if err := errors.Join(os.RemoveAll(ready), os.RemoveAll(replaced)); err != nil {
		return err
	}
	if err := os.Rename(w.dir, ready); err != nil {
		return err
	}
	if err := moveIfThere(filepath.Join(suiteDir, Folder), replaced); err != nil {
		return err
	}
	if err := moveIfThere(ready, filepath.Join(suiteDir, Folder)); err != nil { // another process may have recovered it
		return err
	}
	return os.RemoveAll(replaced)
}

const readyFolder, replacedFolder = "baseline.ready", "baseline.replaced"

func moveIfThere(from, to string) error {
	if err := os.Rename(from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Recover puts a finished baseline in place if Write was killed after moving the old one away. One that was killed any
// sooner was never accepted, and must not turn up on a branch that has no baseline.
func Recover(suiteDir, scratch string) error {
	_, absent := os.Lstat(filepath.Join(suiteDir, Folder))
	if _, unmoved := os.Lstat(filepath.Join(scratch, replacedFolder)); absent == nil || unmoved != nil {
		return nil
	}
	return moveIfThere(filepath.Join(scratch, readyFolder), filepath.Join(suiteDir, Folder))
}

var ourFiles = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(baseline\.json|cases/[^/]+\.json|text/[0-9a-f]{32}\.txt|files/[0-9a-f]{32}|(.*/)?(\.gitattributes|\.gitkeep|\.DS_Store))$`)
})

// checkReplaceable refuses to replace a folder that holds something of the user's.
func checkReplaceable(suiteDir string) error {
	return fs.WalkDir(os.DirFS(suiteDir), Folder, func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || entry.IsDir() || ourFiles().MatchString(strings.TrimPrefix(path, Folder+"/")) {
			return err
		}
		return fmt.Errorf("%s is not part of a baseline, and accepting would delete it: move it first", filepath.Join(suiteDir, path))
	})
}

type writer struct {
	Draft
	dir  string
	kept map[string]bool // the files under text/ and files/

	firstUser map[string]string // the case in which each long text was first seen, by its hash
	refold    map[string]bool   // the cases that were written with a text that proved to be shared
}

func (w *writer) write() error {
	for _, folder := range []string{"cases", "text", "files"} {
		if err := os.MkdirAll(filepath.Join(w.dir, folder), 0o777); err != nil {
			return err
		}
	}
	written := manifest{Format: format, Version: version, Terms: w.Terms}
	written.Rubric.Version = "" // it changes with every case, and would make every two branches conflict
	for entry, err := range w.Entries {
		if err != nil {
			return err
		}
		entry, recording := w.settled(entry)
		if err := w.entry(entry); err != nil {
			return err
		}
		written.add(recording, entry.Case.ID)
	}
	if err := w.refoldFirstUsers(); err != nil {
		return err
	}
	for _, hash := range w.Terms.Rubric.Files {
		if err := w.blob(hash); err != nil {
			return err
		}
	}
	written.sort()
	content, err := jsontext.AppendFormat(nil, []byte(record.ValueOf(&written)), lenient, jsontext.WithIndent("  "))
	return errors.Join(err, w.file(manifestFile, append(content, '\n')), w.file(".gitattributes", []byte(gitAttributes)))
}

func (w *writer) entry(entry *Entry) error {
	var faults []error
	id := entry.Case.ID
	content, err := fold([]byte(record.ValueOf(entry)), func(hash, text string) bool {
		first := cmp.Or(w.firstUser[hash], id)
		if w.firstUser[hash] = first; first != id {
			w.refold[first], faults = true, append(faults, w.keep(textFile(hash), []byte(text)))
		}
		return first != id
	})
	for _, file := range entry.Blobs() {
		faults = append(faults, w.blob(file.Hash))
	}
	return errors.Join(append(faults, err, w.file(caseFile(id), content))...)
}

func (w *writer) refoldFirstUsers() error {
	soFar := &Baseline{files: os.DirFS(w.dir)}
	for id := range w.refold {
		content, err := fs.ReadFile(soFar.files, caseFile(id))
		if err == nil {
			content, err = unfold(content, soFar.text)
		}
		if err == nil {
			content, err = fold(content, func(hash, _ string) bool { return w.kept[textFile(hash)] })
		}
		if err := cmp.Or(err, w.file(caseFile(id), content)); err != nil {
			return err
		}
	}
	return nil
}

// settled returns an entry as it will be written, and where it came from. A case in which nothing has changed keeps its
// old recording, so that accepting it again changes no file.
func (w *writer) settled(entry *Entry) (*Entry, Recording) {
	recording, now := w.Recording, entry.Samples[0].Sample.Now
	entry = stable(entry)
	if old, _ := w.Previous.Entry(entry.Case.ID); old != nil && gist(old) == gist(entry) {
		return stable(old), *w.Previous.Recording(entry.Case.ID)
	}
	if entry.Case.Now == "" && now != "" {
		recording.Now = now
	}
	return entry, recording
}

func (m *manifest) add(recording Recording, id string) {
	at := slices.IndexFunc(m.Recordings, func(r Recording) bool {
		return r.Run == recording.Run && r.Now == recording.Now && r.Why == recording.Why
	})
	if at < 0 {
		at, recording.Cases = len(m.Recordings), nil
		m.Recordings = append(m.Recordings, recording)
	}
	m.Recordings[at].Cases = append(m.Recordings[at].Cases, id)
}

// sort puts the newest recording last, and keeps the order in which cases ran out of a pull request.
func (m *manifest) sort() {
	for _, recording := range m.Recordings {
		slices.Sort(recording.Cases)
	}
	slices.SortFunc(m.Recordings, func(a, b Recording) int {
		return cmp.Or(cmp.Compare(a.Now, b.Now), cmp.Compare(a.Cases[0], b.Cases[0]))
	})
}

func (w *writer) blob(hash string) error {
	if w.kept["files/"+hash] {
		return nil
	}
	content, err := w.Files.Get(hash)
	if err != nil {
		return err
	}
	return w.keep("files/"+record.Hash(content), content)
}

// keep writes a file that is named by its content, once.
func (w *writer) keep(name string, content []byte) error {
	if w.kept[name] {
		return nil
	}
	w.kept[name] = true
	return w.file(name, content)
}

func (w *writer) file(name string, content []byte) error {
	return os.WriteFile(filepath.Join(w.dir, filepath.FromSlash(name)), content, 0o666)
}
