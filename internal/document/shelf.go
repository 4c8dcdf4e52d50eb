package document

import (
	"container/list"
	"sync"
	"weak"
)

// Shelf keeps the documents that were used most recently, so that evidence which many samples share is read once. A
// document with its indexes is many times the size of its text, so one that was asked for only once is not held on to.
type Shelf struct {
	limit int // bytes of text

	mu      sync.Mutex
	size    int
	entries map[string]*list.Element
	recent  list.List // of *shelved, the newest first
}

type shelved struct {
	key  string
	size int

	reading sync.Mutex
	asked   bool
	inUse   weak.Pointer[Document]
	kept    *Document
	err     error
}

// entryOverhead stands for the model around a document's text, so that many tiny documents are bounded too.
const entryOverhead = 512

// NewShelf returns a shelf for about limit bytes of text.
func NewShelf(limit int) *Shelf { return &Shelf{limit: limit, entries: map[string]*list.Element{}} }

// Get returns the document under a key, and calls read only if it is not there.
func (s *Shelf) Get(key string, read func() (*Document, error)) (*Document, error) {
	s.mu.Lock()
	element, found := s.entries[key]
	if !found {
		element = s.recent.PushFront(&shelved{key: key})
		s.entries[key] = element
	}
	s.recent.MoveToFront(element)
	entry := element.Value.(*shelved)
	s.mu.Unlock()

	doc, err := entry.get(read)
	if !found {
		size := entryOverhead
		if err == nil {
			size += len(doc.Text)
		}
		s.weigh(element, size)
	}
	return doc, err
}

func (e *shelved) get(read func() (*Document, error)) (*Document, error) {
	e.reading.Lock()
	defer e.reading.Unlock()
	doc := e.inUse.Value()
	if doc == nil && e.err == nil {
		doc, e.err = read()
		e.inUse = weak.Make(doc)
	}
	if e.asked {
		e.kept = doc
	}
	e.asked = true
	return doc, e.err
}

// weigh records an entry's size, now that it is known, and makes room for it.
func (s *Shelf) weigh(element *list.Element, size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry := element.Value.(*shelved)
	if s.entries[entry.key] != element {
		return
	}
	entry.size = size
	s.size += size
	for s.size > s.limit && s.recent.Len() > 1 {
		oldest := s.recent.Remove(s.recent.Back()).(*shelved)
		s.size -= oldest.size
		delete(s.entries, oldest.key)
	}
}
