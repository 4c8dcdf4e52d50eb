package engine

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// Filter picks cases. A case must match one value of each list that has any.
type Filter struct {
	Cases   []string // ids, or patterns such as refund-*
	Buckets []string
	Tags    []string
}

// Empty reports whether the filter keeps every case.
func (f Filter) Empty() bool { return len(f.Cases)+len(f.Buckets)+len(f.Tags) == 0 }

// Apply returns the cases that match. A value that matches nothing is an error, since it is most likely mistyped.
func (f Filter) Apply(cases []*record.Case) ([]*record.Case, error) {
	kept := slices.Clone(cases)
	for _, by := range []struct {
		flag   string
		wanted []string
		values func(*record.Case) []string
	}{
		{"--case", f.Cases, func(c *record.Case) []string { return []string{c.ID} }},
		{"--bucket", f.Buckets, func(c *record.Case) []string { return []string{c.Bucket} }},
		{"--tag", f.Tags, func(c *record.Case) []string { return c.Tags }},
	} {
		if len(by.wanted) == 0 {
			continue
		}
		var known []string
		for _, c := range cases {
			known = append(known, by.values(c)...)
		}
		slices.Sort(known)
		known = slices.DeleteFunc(slices.Compact(known), func(value string) bool { return value == "" })
		matched := map[string]bool{}
		for _, pattern := range by.wanted {
			found := matching(pattern, known)
			if len(found) == 0 {
				return nil, fmt.Errorf("%s %q matches no case: %s", by.flag, pattern, spec.Suggest(pattern, known))
			}
			for _, value := range found {
				matched[value] = true
			}
		}
		kept = slices.DeleteFunc(kept, func(c *record.Case) bool {
			return !slices.ContainsFunc(by.values(c), func(value string) bool { return matched[value] })
		})
	}
	if len(kept) == 0 {
		return nil, errors.New("no case matches all of the filters")
	}
	return kept, nil
}

// matching takes a word as it is if it can, and otherwise as a comma-separated list of patterns.
func matching(word string, sorted []string) (found []string) {
	if _, exact := slices.BinarySearch(sorted, word); exact {
		return []string{word}
	}
	for pattern := range strings.SplitSeq(word, ",") {
		before := len(found)
		for _, value := range sorted {
			if ok, _ := path.Match(pattern, value); ok {
				found = append(found, value)
			}
		}
		if len(found) == before {
			return nil
		}
	}
	return found
}
