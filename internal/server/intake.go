package server

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"holdfast/internal/engine"
	"holdfast/internal/otlp"
	"holdfast/internal/record"
)

// intake stores the items of all the requests that arrive during one commit in the next.
type intake struct {
	feed *engine.Feed

	committing sync.Mutex
	mu         sync.Mutex
	waiting    []*delivery
}

type delivery struct {
	items []*record.Item
	err   error
}

// add returns once the items are committed, or none of them is.
func (in *intake) add(items []*record.Item) error {
	own := &delivery{items: items}
	in.mu.Lock()
	in.waiting = append(in.waiting, own)
	in.mu.Unlock()

	in.committing.Lock()
	defer in.committing.Unlock()
	in.mu.Lock()
	var batch []*delivery
	if slices.Contains(in.waiting, own) {
		batch, in.waiting = in.waiting, nil
	}
	in.mu.Unlock()
	if batch != nil {
		in.commit(batch)
	}
	return own.err
}

// commit halves a batch that is refused, so that one request's bad item fails only that request.
func (in *intake) commit(batch []*delivery) {
	var items []*record.Item
	for _, d := range batch {
		items = append(items, d.items...)
	}
	_, err := in.feed.AddItems(context.Background(), items)
	if _, bad := errors.AsType[engine.BadRows](err); bad && len(batch) > 1 {
		in.commit(batch[:len(batch)/2])
		in.commit(batch[len(batch)/2:])
		return
	}
	for _, d := range batch {
		d.err = err
	}
}

func (s *Server) takeItems(w http.ResponseWriter, r *http.Request, _ string) {
	body, err := otlp.Body(r, maxRequest)
	var items []*record.Item
	if err == nil {
		items, err = s.intake.parse(body)
	}
	if err != nil {
		refuseBody(w, err)
	} else if stored(w, s.intake.add(items)) {
		answer(w, http.StatusOK, map[string]int{"accepted": len(items)})
	}
}

func (in *intake) parse(body []byte) (items []*record.Item, err error) {
	reader, err := in.feed.Reader()
	if err != nil {
		return nil, err
	}
	if items, err = reader.ReadJSON(bytes.NewReader(body)); err == nil && len(items) == 0 {
		err = errors.New("the request has no item: send a JSON object, a list of them, or JSON Lines")
	}
	return items, err
}

func (s *Server) takeTraces(w http.ResponseWriter, r *http.Request, _ string) {
	if spans, err := otlp.ReadRequest(r, maxRequest); err != nil {
		refuseBody(w, err)
	} else if _, err := s.intake.feed.AddSpans(r.Context(), spans); stored(w, err) {
		otlp.Acknowledge(w, r)
	}
}

// stored answers a request whose items were not stored, so that its sender knows whether to try again.
func stored(w http.ResponseWriter, err error) bool {
	if bad, isBad := errors.AsType[engine.BadRows](err); isBad {
		var faults []string
		for _, fault := range bad.Faults {
			faults = append(faults, withoutFlags(fault))
		}
		refuse(w, http.StatusBadRequest, "nothing was added: "+strings.Join(faults, "; "))
	} else if err != nil {
		refuse(w, http.StatusServiceUnavailable, "the items may not have been stored: send them again")
	}
	return err == nil
}
