package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"holdfast/internal/document"
	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/suite"
)

// evidenceList is the file in a folder of evidence that gives its items their ids, kinds and successors.
const evidenceList = "evidence.yaml"

// evidenceGatherer collects the evidence of one draft.
type evidenceGatherer struct {
	blobs    record.Blobs
	items    []record.Evidence
	warnings []string
	own      []os.FileInfo // the draft and its template, which are no evidence for it
	draft    string        // its hash
}

func gatherEvidence(o DraftOptions, draftHash string, blobs record.Blobs) ([]record.Evidence, []string, error) {
	g := &evidenceGatherer{blobs: blobs, draft: draftHash}
	for _, path := range []string{o.File, o.Template, o.Annotated} {
		if info, err := os.Stat(path); err == nil {
			g.own = append(g.own, info)
		}
	}
	for _, path := range o.Evidence {
		before := len(g.items)
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil, fmt.Errorf("--evidence %s: there is no such file or folder", path)
		case err != nil:
		case info.IsDir():
			err = g.addFolder(path)
		default:
			err = g.addFile(path, filepath.Base(path))
		}
		if err != nil {
			return nil, nil, err
		} else if len(g.items) == before {
			g.warnings = append(g.warnings, "--evidence "+path+" holds no evidence")
		}
	}
	return g.items, g.warnings, nil
}

func (g *evidenceGatherer) addFolder(dir string) error {
	listed, err := g.addListed(dir)
	if err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		// Word and Excel keep a lock file, named ~$…, beside one that is open.
		switch hidden := name != "." && (strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "~$")); {
		case err != nil:
			return fmt.Errorf("--evidence %s: %w", dir, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir() || listed[name] || slices.Contains([]string{evidenceList, suite.FileName, "Thumbs.db", "desktop.ini"}, entry.Name()):
			return nil
		}
		return g.addFile(filepath.Join(dir, name), name)
	})
}

// addListed adds the items of a folder's list, and returns the files that it names.
func (g *evidenceGatherer) addListed(dir string) (map[string]bool, error) {
	list, err := spec.ReadFile(filepath.Join(dir, evidenceList))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, item := range list.Items() {
		for _, member := range item.Members() {
			if keys := []string{"id", "text", "file", "kind", "superseded_by"}; !slices.Contains(keys, member.Key) {
				return nil, member.Errorf("unknown key %q: %s", member.Key, spec.Suggest(member.Key, keys))
			}
		}
	}
	listed := map[string]bool{}
	items, err := suite.Evidence(list, func(name string) (*record.File, error) {
		name = filepath.ToSlash(filepath.Clean(name))
		listed[name] = true
		return g.keep(filepath.Join(dir, name), name)
	})
	g.items = append(g.items, items...)
	return listed, err
}

// addFile adds a file under its name. Its kind is the folder that it is in.
func (g *evidenceGatherer) addFile(path, name string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		g.warnings = append(g.warnings, path+" is not a plain file, and was left out of the evidence")
		return nil
	}
	file, err := g.keep(path, name)
	if err != nil {
		return err
	}
	if file.Hash == g.draft || slices.ContainsFunc(g.own, func(own os.FileInfo) bool { return os.SameFile(own, info) }) {
		g.warnings = append(g.warnings, path+" is the draft or its template, and was left out of the evidence")
		return nil
	}
	item := record.Evidence{ID: name, File: file}
	if folder, _, nested := strings.Cut(name, "/"); nested {
		item.Kind = folder
	}
	g.items = append(g.items, item)
	return nil
}

func (g *evidenceGatherer) keep(path, name string) (*record.File, error) {
	content, err := document.Load(path)
	if err != nil {
		return nil, err
	}
	hash, err := g.blobs.Put(content)
	return &record.File{Name: name, Hash: hash, Size: int64(len(content))}, err
}
