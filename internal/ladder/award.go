package ladder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"holdfast/internal/disk"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

const awardVersion = 1

// Award is a named person's word that one exact file has reached a level.
type Award struct {
	Version   int       `json:"version"`
	Level     int       `json:"level"`
	By        string    `json:"by"`
	At        time.Time `json:"at"`
	File      string    `json:"file"` // for people: only Hash binds
	Hash      string    `json:"hash"`
	Why       string    `json:"why,omitzero"`
	Withdrawn bool      `json:"withdrawn,omitzero"` // it takes back the same person's award of that level
}

// AwardsPath is the file of a suite that holds every award to one content, a line each.
func AwardsPath(dir, hash string) string {
	return filepath.Join(dir, "labels", "awards", hash+".jsonl")
}

// Awards lists the awards in force for some content.
func Awards(dir, hash string) (awards []Award, err error) {
	path := AwardsPath(dir, hash)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for i, line := range bytes.Split(bytes.TrimPrefix(content, []byte("\ufeff")), []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var award Award
		if fault := award.decode(line, hash); fault != "" {
			return nil, &spec.Error{File: path, Line: i + 1, Message: fault}
		}
		if awards = slices.DeleteFunc(awards, award.sameAs); !award.Withdrawn {
			awards = append(awards, award)
		}
	}
	return awards, nil
}

func (a *Award) decode(line []byte, hash string) (fault string) {
	switch err := record.Unmarshal(line, a); {
	case err == nil && a.Version > awardVersion:
		return fmt.Sprintf("this award is in version %d of the format: upgrade holdfast", a.Version)
	case err != nil || a.Version != awardVersion || a.By == "":
		return "this is not an award: restore the file from git"
	case a.Hash != hash:
		return "this award was given to another file: remove it, and run `holdfast award` on this one"
	}
	return ""
}

func (a *Award) sameAs(other Award) bool { return other.Level == a.Level && other.By == a.By }

// Give adds an award, or the withdrawal of one, to a suite's folder.
func (l Ladder) Give(dir string, award *Award) error {
	award.Version, award.By = awardVersion, strings.TrimSpace(award.By)
	if len(award.Hash) != len(record.Hash(nil)) || strings.Trim(award.Hash, "0123456789abcdef") != "" {
		return fmt.Errorf("%q is not the hash of a file", award.Hash)
	}
	standing, err := Awards(dir, award.Hash)
	if err != nil {
		return err
	}
	if err := l.admit(award, standing); err != nil {
		return err
	}
	return disk.AppendLines(AwardsPath(dir, award.Hash), []byte(record.ValueOf(award)+"\n"))
}

func (l Ladder) admit(award *Award, standing []Award) error {
	below := func(other Award) bool { return other.Level == award.Level-1 }
	switch {
	case award.By == "":
		return errors.New("an award needs the name of the person who gives it: add --by NAME")
	case l.Top() == len(l):
		return errors.New("this ladder has no level for a person to give: add one with `awarded: true`")
	case award.Level <= l.Top() || award.Level > len(l):
		return fmt.Errorf("level %d cannot be awarded: checks decide up to level %d, and people from %d to %d", award.Level, l.Top(), l.Top()+1, len(l))
	case award.Withdrawn && !slices.ContainsFunc(standing, award.sameAs):
		return fmt.Errorf("%s has not awarded level %d to this file, so there is nothing to withdraw", award.By, award.Level)
	case !award.Withdrawn && award.Level > l.Top()+1 && !slices.ContainsFunc(standing, below):
		return fmt.Errorf("level %d (%s) comes first: run `holdfast award` with --level %[1]d", award.Level-1, l[award.Level-2].Name)
	}
	return nil
}
