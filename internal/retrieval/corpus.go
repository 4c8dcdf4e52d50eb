package retrieval

import (
	"fmt"
	"slices"
	"strings"

	"holdfast/internal/record"
)

// Item is one thing in a knowledge base, or one that a search returned.
type Item struct {
	ID, Kind, Text string
	Names          []string // what prose calls it
	Links          []string // the ids or names of the entities that it is linked to
	Origin         record.Origin
}

// Corpus is a knowledge base's items. A nil Corpus is one that was not listed.
type Corpus struct {
	items []Item
	place map[string]int
}

// Add lists an item, and reports whether its id is new.
func (c *Corpus) Add(item Item) bool {
	if _, taken := c.place[item.ID]; taken {
		return false
	}
	if c.place == nil {
		c.place = map[string]int{}
	}
	c.place[item.ID], c.items = len(c.items), append(c.items, item)
	return true
}

// Get finds an item.
func (c *Corpus) Get(id string) (Item, bool) {
	if c != nil {
		if place, found := c.place[id]; found {
			return c.items[place], true
		}
	}
	return Item{}, false
}

// Lacks reports whether the corpus was listed, and has no such item.
func (c *Corpus) Lacks(id string) bool {
	_, found := c.Get(id)
	return c != nil && !found
}

// Kinds lists the kinds of item. It is empty unless every item has one.
func (c *Corpus) Kinds() (kinds []string) {
	for i := 0; c != nil && i < len(c.items); i++ {
		if c.items[i].Kind == "" {
			return nil
		}
		kinds = append(kinds, c.items[i].Kind)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// MissingLink is an entity that an item's text mentions, with no link between the two.
type MissingLink struct {
	Item    *Item
	Entity  string // its id
	Mention string
}

func (m MissingLink) String() string {
	return fmt.Sprintf("corpus item %s mentions %q, but is not linked to it: add %s to its links", m.Item.ID, m.Mention, m.Entity)
}

// MissingLinks lists, in the order of the items, what a search that follows links would never reach. A link counts in
// both directions. A corpus with no links at all has none missing.
func (c *Corpus) MissingLinks() (missing []MissingLink) {
	entities, linked := c.graph()
	if len(linked) == 0 {
		return nil
	}
	for i := range c.items {
		item := &c.items[i]
		reported := map[string]bool{}
		for mention, owners := range entities.mentions(item.Text) {
			known := func(id string) bool { return id == item.ID || reported[id] || linked[[2]string{item.ID, id}] }
			if !slices.ContainsFunc(owners, known) {
				missing, reported[owners[0]] = append(missing, MissingLink{item, owners[0], mention}), true
			}
		}
	}
	return missing
}

// graph indexes the entities, which are the items and whatever else is linked to, and the pairs that are linked.
func (c *Corpus) graph() (entities *nameIndex, linked map[[2]string]bool) {
	entities, linked = &nameIndex{}, map[[2]string]bool{}
	named := map[string]string{}
	for _, item := range c.items {
		if len(item.Names) == 0 {
			entities.add(nameInID(item.ID), item.ID)
		}
		for _, name := range item.Names {
			entities.add(name, item.ID)
			named[strings.ToLower(name)] = item.ID
		}
	}
	for _, item := range c.items {
		for _, link := range item.Links {
			if id, isName := named[strings.ToLower(link)]; isName && c.Lacks(link) {
				link = id
			} else if c.Lacks(link) {
				entities.add(nameInID(link), link)
			}
			linked[[2]string{item.ID, link}], linked[[2]string{link, item.ID}] = true, true
		}
	}
	return entities, linked
}

// nameInID reads "skill:kafka" and "skills/kafka" as kafka.
func nameInID(id string) string { return id[strings.LastIndexAny(id, ":/")+1:] }
