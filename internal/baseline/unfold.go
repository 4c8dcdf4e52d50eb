package baseline

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
)

// unfold is the reverse of fold.
func unfold(content []byte, shared func(hash string) (string, error)) ([]byte, error) {
	u := &unfolder{in: decoder(content), out: make([]byte, 0, len(content)), shared: shared, seen: map[string]string{}}
	err := u.value()
	if _, trailing := u.in.ReadToken(); err == nil && !errors.Is(trailing, io.EOF) {
		err = errors.New("more follows the case")
	}
	return u.out, err
}

type unfolder struct {
	in       *jsontext.Decoder
	out      []byte
	shared   func(hash string) (string, error)
	seen     map[string]string
	embedded bool
}

func (u *unfolder) value() error {
	if kind := u.in.PeekKind(); kind == '{' || kind == '[' {
		return u.members(kind)
	}
	raw, err := u.in.ReadValue()
	if u.out = append(u.out, raw...); err == nil && len(raw) >= longText {
		u.remember(record.Value(raw).Text())
	}
	return err
}

func (u *unfolder) remember(text string) {
	if len(text) >= longText {
		u.seen[record.Hash([]byte(text))] = text
	}
}

// members copies an object or a list, or the text that an object stands for.
func (u *unfolder) members(kind jsontext.Kind) error {
	start := len(u.out)
	u.out = append(u.out, byte(kind))
	_, err := u.in.ReadToken()
	for first := true; err == nil && u.in.PeekKind() != '}' && u.in.PeekKind() != ']'; first = false {
		if !first {
			u.out = append(u.out, ',')
		}
		if kind == '{' {
			if fold, err := u.key(first); err != nil {
				return err
			} else if fold != "" {
				u.out = u.out[:start]
				return u.fold(fold)
			}
		}
		err = u.value()
	}
	if err != nil {
		return err
	}
	end, err := u.in.ReadToken()
	u.out = append(u.out, byte(end.Kind()))
	return err
}

// key copies a key as it was before folding, or returns the fold that it opens.
func (u *unfolder) key(first bool) (fold string, err error) {
	raw, err := u.in.ReadValue()
	if err != nil {
		return "", err
	}
	if raw[1] == '$' {
		if key := record.Value(raw).Text(); looksFolded(key) {
			if first && key[1] != '$' {
				return key, nil
			}
			raw = []byte(record.String(key[1:]))
		}
	}
	u.out = append(append(u.out, raw...), ':')
	return "", nil
}

func (u *unfolder) fold(key string) error {
	text, err := u.folded(key)
	if err != nil {
		return err
	}
	if end, err := u.in.ReadToken(); err != nil || end.Kind() != '}' {
		return fmt.Errorf("%s must stand alone", key)
	}
	u.remember(text)
	u.out, _ = jsontext.AppendQuote(u.out, text) // it replaces invalid UTF-8, which is its only error
	return nil
}

func (u *unfolder) folded(key string) (string, error) {
	switch {
	case key == foldLines:
		list, err := u.in.ReadValue()
		var lines []string
		if err == nil {
			err = record.Unmarshal(list, &lines)
		}
		return strings.Join(lines, "\n"), err
	case key == foldJSON && u.embedded:
		return "", errors.New(foldJSON + " is nested")
	case key == foldJSON:
		inner := *u
		inner.out, inner.embedded = u.out[len(u.out):], true
		err := inner.value()
		return string(inner.out), err
	}
	raw, err := u.in.ReadValue()
	if err != nil {
		return "", err
	}
	hash := record.Value(raw).Text()
	if key == foldText {
		return u.shared(hash)
	}
	text, found := u.seen[hash]
	if !found {
		return "", errors.New("text that it repeats has been edited")
	}
	return text, nil
}
