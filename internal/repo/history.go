package repo

import (
	"strconv"
	"strings"
	"time"
)

// Commit is one commit of a history.
type Commit struct {
	Hash, Author string
	Time         time.Time
	Files        []string // from the folder that was asked about
}

// Commits lists, newest first, the last few commits that changed a path inside dir. Outside git there are none.
func Commits(dir, path string, limit int) []Commit {
	return commits(dir, "--max-count="+strconv.Itoa(limit), "--no-merges", "--", path)
}

// Modifications lists the commits since a date that changed an existing file inside dir.
func Modifications(dir, since string) []Commit {
	return commits(dir, "--since="+since+" 00:00", "--diff-filter=M", "--name-only", "--relative", "--", ".")
}

func commits(dir string, args ...string) (found []Commit) {
	log, _ := git(dir, append([]string{"-c", "core.quotePath=false", "log", "--format=%x00%H %ct %an"}, args...)...)
	for entry := range strings.SplitSeq(log, "\x00") {
		lines := strings.FieldsFunc(entry, func(r rune) bool { return r == '\n' })
		if len(lines) == 0 {
			continue
		}
		head := append(strings.SplitN(lines[0], " ", 3), "", "")
		seconds, _ := strconv.ParseInt(head[1], 10, 64)
		found = append(found, Commit{Hash: head[0], Author: head[2], Time: time.Unix(seconds, 0).UTC(), Files: lines[1:]})
	}
	return found
}

// Unchanged returns the files inside dir that git tracks and that have not been edited since the last commit.
func Unchanged(dir string) map[string]bool {
	tracked, _ := git(dir, "ls-files", "-z")
	edited, _ := git(dir, "diff", "--name-only", "--relative", "--diff-filter=M", "-z", "HEAD")
	unchanged := map[string]bool{}
	for name := range strings.SplitSeq(tracked, "\x00") {
		unchanged[name] = true
	}
	for name := range strings.SplitSeq(edited, "\x00") {
		delete(unchanged, name)
	}
	return unchanged
}
