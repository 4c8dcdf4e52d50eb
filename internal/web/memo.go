package web

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	memoSlots = 16
	// What takes longer than this to derive is shown a little out of date while it is changing.
	patience = 100 * time.Millisecond
)

// memo keeps the latest version of the few things last asked for. Its zero value is empty, and safe for concurrent use.
type memo[T any] struct {
	mu    sync.Mutex
	slots []*slot[T] // the last is the most recently used
}

type slot[T any] struct {
	name, version string
	get           func() (T, error)
	took          atomic.Int64 // 0 until it is derived
	refreshing    bool
}

func newSlot[T any](name, version string, derive func() (T, error)) *slot[T] {
	s := &slot[T]{name: name, version: version}
	s.get = sync.OnceValues(func() (T, error) {
		defer func(start time.Time) { s.took.Store(int64(time.Since(start)) + 1) }(time.Now())
		return derive()
	})
	return s
}

// get derives a thing once for each version, however many ask at once. An error is not kept.
func (m *memo[T]) get(name, version string, derive func() (T, error)) (T, error) {
	m.mu.Lock()
	s := m.take(name)
	if s == nil || s.version != version {
		s = newSlot(name, version, derive)
	}
	m.slots = append(slices.Delete(m.slots, 0, max(0, len(m.slots)+1-memoSlots)), s)
	m.mu.Unlock()
	value, err := s.get()
	if err != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.slots = slices.DeleteFunc(m.slots, func(other *slot[T]) bool { return other == s })
	}
	return value, err
}

// recent is get, except that it answers with the version in hand while a slow thing is derived again.
func (m *memo[T]) recent(name, version string, derive func() (T, error)) (T, error) {
	m.mu.Lock()
	at := slices.IndexFunc(m.slots, func(s *slot[T]) bool { return s.name == name })
	if at < 0 || m.slots[at].version == version || time.Duration(m.slots[at].took.Load()) < patience {
		m.mu.Unlock()
		return m.get(name, version, derive)
	}
	defer m.mu.Unlock()
	old := m.slots[at]
	if !old.refreshing {
		old.refreshing = true
		go m.replace(old, newSlot(name, version, derive))
	}
	return old.get()
}

func (m *memo[T]) replace(old, fresh *slot[T]) {
	_, err := fresh.get()
	m.mu.Lock()
	defer m.mu.Unlock()
	if at := slices.Index(m.slots, old); at >= 0 && err == nil {
		m.slots[at] = fresh
	} else if at >= 0 {
		m.slots = slices.Delete(m.slots, at, at+1)
	}
}

func (m *memo[T]) take(name string) *slot[T] {
	for i, s := range m.slots {
		if s.name == name {
			m.slots = slices.Delete(m.slots, i, i+1)
			return s
		}
	}
	return nil
}
