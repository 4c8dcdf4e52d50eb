package suite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"holdfast/internal/spec"
)

const (
	maxDocumentBytes = 128 << 20
	pieceBytes       = 32 << 10
)

// readItems reads a YAML or JSON file that holds a list, a list under `cases`, or a lone case.
func readItems(path string) (items []spec.Node, lone bool, err error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxDocumentBytes {
		return nil, false, fmt.Errorf("%s is larger than the limit of %d MiB: split it, or save it as JSON Lines", path, maxDocumentBytes>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, false, err
	}
	if items, ok := parseInPieces(path, content, pieceBytes); ok {
		return items, false, nil
	}
	document, err := spec.Parse(path, content)
	if members := document.Members(); len(members) == 1 && members[0].Key == "cases" {
		document = members[0].Node
	}
	return document.Items(), document.Value.IsObject(), err
}

var errNotAPiece = errors.New("not part of one plain list")

// parseInPieces cuts a long list between its items, since a parsed tree takes thirty times the memory of its text. A
// cut that falls anywhere else, or that parts an alias from its anchor, leaves a piece that does not parse.
func parseInPieces(path string, content []byte, size int) (items []spec.Node, ok bool) {
	var pieces [][]byte
	for rest := content; len(rest) > 0; {
		end := len(rest)
		if at := bytes.Index(rest[min(size, end):], []byte("\n- ")); at >= 0 {
			end = size + at + 1
		}
		pieces, rest = append(pieces, rest[:end]), rest[end:]
	}
	if len(pieces) < 2 || !startsList(pieces[0]) || bytes.Contains(content, []byte("\n---")) || bytes.Contains(content, []byte("\n...")) {
		return nil, false
	}
	parsed := make([][]spec.Node, len(pieces))
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, piece := range pieces {
		group.Go(func() error {
			if ctx.Err() != nil {
				return nil
			}
			list, err := spec.Parse(path, piece)
			// The limit on what aliases expand to is for the whole file.
			if err != nil || !list.Value.IsList() || len(list.Value) > 8*len(piece) {
				return errNotAPiece
			}
			parsed[i] = list.Items()
			return nil
		})
	}
	if group.Wait() != nil {
		return nil, false
	}
	items = slices.Concat(parsed...)
	for i := range items {
		items[i].Origin.Pointer = "/" + strconv.Itoa(i)
	}
	return items, true
}

func startsList(content []byte) bool {
	for line := range bytes.Lines(bytes.TrimPrefix(content, []byte(byteOrderMark))) {
		if bare := bytes.TrimSpace(line); len(bare) > 0 && bare[0] != '#' && string(bare) != "---" {
			return bytes.HasPrefix(line, []byte("- "))
		}
	}
	return false
}
