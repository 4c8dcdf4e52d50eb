package engine

import (
	"path/filepath"
	"time"

	"holdfast/internal/check"
	"holdfast/internal/document"
	"holdfast/internal/ladder"
	"holdfast/internal/record"
)

// AwardOptions says who gives which level to which file.
type AwardOptions struct {
	// File is a path from the working directory. With Hash, it is only a name for people.
	File string
	// Hash is that of a file in a run, as in ladder.Account.
	Hash     string
	Level    string // a number or a name; by default, the first that a person gives
	By, Why  string
	Withdraw bool
}

// Awarded is an award as it was written down.
type Awarded struct {
	ladder.Award
	Name string `json:"name"` // of the level
	Path string `json:"path"` // the file to commit
}

// Award records in the suite's labels that a person gives a level to one exact file, or takes it back. The level counts
// from the next grading on, once the file is on the level below.
func (e *Engine) Award(o AwardOptions) (*Awarded, error) {
	loaded, err := e.optionalSuite()
	if err != nil {
		return nil, err
	}
	levels, err := check.LadderOf(loaded.Root)
	if err != nil {
		return nil, err
	}
	if o.Hash == "" {
		content, err := document.Load(o.File)
		if err != nil {
			return nil, err
		}
		o.Hash = record.Hash(content)
	}
	award := ladder.Award{
		Level: levels.Top() + 1, By: o.By, At: time.Now().UTC().Truncate(time.Second), File: filepath.Base(o.File), Hash: o.Hash,
		Why: o.Why, Withdrawn: o.Withdraw,
	}
	if o.Level != "" {
		if award.Level, err = levels.Find(o.Level); err != nil {
			return nil, err
		}
	}
	if err := levels.Give(e.Dir, &award); err != nil {
		return nil, err
	}
	return &Awarded{award, levels[award.Level-1].Name, ladder.AwardsPath(e.Dir, award.Hash)}, nil
}
