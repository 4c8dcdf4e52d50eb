package draft

import (
	"slices"
	"strings"

	"holdfast/internal/document"
)

// extent is the blocks of a draft that one section of a template was found in. The first is its heading.
type extent struct{ first, end int }

func (e extent) found() bool { return e.end > 0 }

// maxTitleBytes bounds a paragraph that may stand for a heading, as in a PDF or a Word file with no heading styles.
const maxTitleBytes = 120

var titleAside = lazyRegexp(`\[[^\]]*\]|<[^>]*>`)

// plainTitle leaves out what differs between a template's heading and a draft's: its number and its placeholders.
func plainTitle(heading string) string {
	_, title := document.SplitNumber(strings.Trim(heading, "*_ "))
	if strings.ContainsAny(title, "([<") {
		title = titleAside().ReplaceAllString(optionalMark().ReplaceAllString(title, ""), "")
	}
	return title
}

// locate finds each section in the draft: by its exact title first, and then by the words of it.
func (d Draft) locate(sections []Section) []extent {
	headings, paragraphs := map[string][]int{}, map[string][]int{}
	for i := range d.Blocks {
		switch block := &d.Blocks[i]; {
		case block.Kind == document.Heading:
			title := document.Wording(plainTitle(block.Text))
			headings[title] = append(headings[title], i)
		case block.Kind <= document.ListItem && block.Label != "-" && len(block.Text) <= maxTitleBytes && !strings.HasSuffix(block.Text, "."):
			title := document.Wording(plainTitle(block.Text))
			paragraphs[title] = append(paragraphs[title], i)
		}
	}
	starts, taken, last := make([]int, len(sections)), map[int]bool{}, -1
	for i, section := range sections {
		title := document.Wording(plainTitle(section.Title))
		candidates := headings[title]
		if len(candidates) == 0 {
			candidates = paragraphs[title]
		}
		if starts[i] = nextFree(candidates, last, taken); starts[i] >= 0 {
			taken[starts[i]], last = true, starts[i]
		}
	}
	d.locateByWords(sections, starts, taken)
	extents := make([]extent, len(sections))
	for i, start := range starts {
		if start >= 0 {
			extents[i] = extent{start, d.endOf(start, taken)}
		}
	}
	return extents
}

// nextFree prefers the first candidate after the previous section, so that titles which repeat pair off in order.
func nextFree(candidates []int, after int, taken map[int]bool) int {
	from, _ := slices.BinarySearch(candidates, after+1)
	for i := range candidates {
		if candidate := candidates[(from+i)%len(candidates)]; !taken[candidate] {
			return candidate
		}
	}
	return -1
}

func (d Draft) locateByWords(sections []Section, starts []int, taken map[int]bool) {
	free := d.Sections[titleOf(d.Document)+1:]
	titles := make([]keySet, len(free))
	for i := range free {
		titles[i] = setOf(keysOf(free[i].Title))
	}
	for i, section := range sections {
		if starts[i] >= 0 {
			continue
		}
		wanted, best := setOf(keysOf(plainTitle(section.Title))), 0.0
		for j, title := range titles {
			shared := wanted.shared(title)
			likeness := float64(shared) / float64(len(wanted)+len(title)-shared)
			if (likeness >= 0.5 || shared == min(len(wanted), len(title))) && likeness > best && !taken[free[j].First] {
				starts[i], best = free[j].First, likeness
			}
		}
		taken[starts[i]] = true
	}
}

// endOf finds where the section that starts at a block ends. Its subsections are part of it.
func (d Draft) endOf(start int, taken map[int]bool) int {
	opening := &d.Blocks[start]
	for end := start + 1; end < len(d.Blocks); end++ {
		block := &d.Blocks[end]
		switch {
		case block.Start >= d.BodyEnd,
			opening.Kind != document.Heading && (block.Kind == document.Heading || taken[end]),
			block.Kind == document.Heading && d.Sections[block.Section].Level <= d.Sections[opening.Section].Level:
			return end
		}
	}
	return len(d.Blocks)
}
