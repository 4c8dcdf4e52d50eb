// Package baseline keeps the accepted release as files that are committed and reviewed: baseline.json, one file a
// case under cases/, text that several cases share under text/, and other files by content under files/.
package baseline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"holdfast/internal/record"
)

// Folder is where a suite keeps its baseline.
const Folder = "baseline"

const (
	format       = "holdfast-baseline"
	version      = 1
	manifestFile = "baseline.json"
)

// ErrMissing means that nothing has been accepted yet.
var ErrMissing = errors.New("there is no baseline: run `holdfast run`, then `holdfast accept`")

// Terms is the suite-wide part of what was accepted.
type Terms struct {
	Rubric   record.Rubric `json:"rubric"`
	Fields   record.Value  `json:"fields,omitzero"`
	Volatile []string      `json:"volatile,omitempty"`
	Revised  string        `json:"revised,omitzero"`
}

// Recording says where some of the cases came from. Times live here so that case files change only when results do.
type Recording struct {
	Run      string      `json:"run"`
	Code     record.Code `json:"code"`
	Settings string      `json:"settings"`
	Now      string      `json:"now"`
	Why      string      `json:"why,omitzero"`
	Cases    []string    `json:"cases"`
}

type manifest struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Terms
	Recordings []Recording `json:"recordings"`
}

// Entry is one accepted case.
type Entry struct {
	Case    *record.Case    `json:"case"`
	Samples []record.Graded `json:"samples"`
	Rejects *record.Grade   `json:"rejects,omitzero"` // of the bad output that an incident keeps
}

// Blobs lists the stored files that the entry refers to.
func (e *Entry) Blobs() []record.File {
	files := e.Case.Blobs()
	for _, graded := range e.Samples {
		files = append(files, graded.Sample.Blobs()...)
	}
	return slices.DeleteFunc(files, func(file record.File) bool { return file.Hash == "" })
}

// Baseline reads an accepted release. It is safe for concurrent use.
type Baseline struct {
	Terms
	Recordings []Recording

	name      string // for messages
	files     fs.FS
	recording map[string]*Recording
	texts     sync.Map
}

// Open reads the manifest in files. Cases are read as they are asked for.
func Open(files fs.FS, name string) (*Baseline, error) {
	b := &Baseline{name: name, files: files, recording: map[string]*Recording{}}
	content, err := fs.ReadFile(files, manifestFile)
	if errors.Is(err, fs.ErrNotExist) {
		if _, noCases := fs.Stat(files, "cases"); noCases != nil {
			return nil, ErrMissing
		}
	}
	var read manifest
	if err == nil {
		err = record.Unmarshal(content, &read)
	}
	switch {
	case read.Format == format && read.Version > version:
		return nil, fmt.Errorf("%s has format %d, and this holdfast reads up to %d: upgrade holdfast", name, read.Version, version)
	case err != nil:
		return nil, b.damaged(manifestFile, content, err)
	case read.Format != format:
		return nil, b.damaged(manifestFile, content, errors.New("holdfast did not write it"))
	}
	b.Terms, b.Recordings = read.Terms, read.Recordings
	for i := range b.Recordings {
		for _, id := range b.Recordings[i].Cases {
			b.recording[id] = &b.Recordings[i]
		}
	}
	if len(b.recording) == 0 {
		return nil, ErrMissing
	}
	return b, nil
}

// Cases lists the accepted cases' ids.
func (b *Baseline) Cases() []string {
	if b == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(b.recording))
}

// Recording says where a case came from. It is nil for a case that was not accepted.
func (b *Baseline) Recording(id string) *Recording {
	if b == nil {
		return nil
	}
	return b.recording[id]
}

// Entry reads one case. It is nil for a case that was not accepted.
func (b *Baseline) Entry(id string) (*Entry, error) {
	recording := b.Recording(id)
	if recording == nil {
		return nil, nil
	}
	file := caseFile(id)
	content, err := fs.ReadFile(b.files, file)
	if err != nil {
		return nil, b.damaged(file, nil, err)
	}
	entry, err := b.parseEntry(id, content)
	if err != nil {
		return nil, b.damaged(file, content, err)
	}
	for _, graded := range entry.Samples {
		graded.Sample.Now = cmp.Or(entry.Case.Now, recording.Now)
	}
	return entry, nil
}

func (b *Baseline) parseEntry(id string, content []byte) (*Entry, error) {
	plain, err := unfold(content, b.text)
	if err != nil {
		return nil, err
	}
	entry := &Entry{}
	if err := record.Unmarshal(plain, entry); err != nil {
		return nil, err
	}
	if entry.Case == nil || entry.Case.ID != id || len(entry.Samples) == 0 {
		return nil, fmt.Errorf("it holds no sample of case %q", id)
	}
	for _, graded := range entry.Samples {
		if graded.Sample == nil || graded.Grade == nil || !isStatus(graded.Grade.Status) {
			return nil, errors.New("a sample has no grade")
		}
		if slices.ContainsFunc(graded.Grade.Checks, func(v record.Verdict) bool { return !isStatus(v.Status) }) {
			return nil, errors.New("a check has no verdict")
		}
	}
	return entry, nil
}

func isStatus(status record.Status) bool {
	return status == record.Pass || status == record.Fail || status == record.Unmeasured || status == record.Skipped
}

// Get returns a file that was stored by content.
func (b *Baseline) Get(hash string) ([]byte, error) { return b.verified("files/"+hash, hash) }

func (b *Baseline) text(hash string) (string, error) {
	if known, found := b.texts.Load(hash); found {
		return known.(string), nil
	}
	content, err := b.verified(textFile(hash), hash)
	if err == nil {
		b.texts.Store(hash, string(content))
	}
	return string(content), err
}

func (b *Baseline) verified(file, hash string) ([]byte, error) {
	content, err := fs.ReadFile(b.files, file)
	if err == nil && record.Hash(content) != hash {
		return nil, fmt.Errorf("%s/%s has been edited", b.name, file)
	}
	return content, err
}

func (b *Baseline) damaged(file string, content []byte, cause error) error {
	place := b.name + "/" + file
	if at := bytes.Index(append([]byte("\n"), content...), []byte("\n<<<<<<< ")); at >= 0 {
		place += ":" + strconv.Itoa(1+bytes.Count(content[:at], []byte("\n")))
		cause = errors.New("it has a merge conflict")
	}
	return &DamagedError{place, cause}
}

// DamagedError is a baseline that cannot be trusted.
type DamagedError struct {
	Place string
	Cause error
}

func (e *DamagedError) Error() string {
	return fmt.Sprintf("%s: the baseline is damaged (%v): restore it from git, or run `holdfast run` and `holdfast accept --why …`", e.Place, e.Cause)
}

var (
	unsafeInName   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^a-z0-9_-]+`) })
	windowsDevices = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)$`) })
)

// caseFile names a case's file so that it is distinct and valid on every file system.
func caseFile(id string) string {
	name := unsafeInName().ReplaceAllString(strings.ToLower(id), "-")
	if name != id || len(name) > 80 || windowsDevices().MatchString(name) {
		name = strings.TrimLeft(name[:min(len(name), 60)]+"~"+record.Hash([]byte(id))[:12], "-")
	}
	return "cases/" + name + ".json"
}

func textFile(hash string) string { return "text/" + hash + ".txt" }
