package baseline

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
)

// A case file is JSON in which a string may be folded into an object with one of these keys, to make it readable.
// A real key that is spelt like one gains another "$".
const (
	foldLines = "$lines" // text of several lines
	foldJSON  = "$json"  // text that is itself compact JSON
	foldSame  = "$same"  // the hash of long text that stands earlier in this file
	foldText  = "$text"  // the hash of long text that several cases share, under text/

	longText = 160
)

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func looksFolded(key string) bool {
	return strings.HasPrefix(key, "$") &&
		slices.Contains([]string{foldLines, foldJSON, foldSame, foldText}, "$"+strings.TrimLeft(key, "$"))
}

// rewrite copies one JSON value. Each string value goes to onString, and each object to onObject once its first key is known.
type rewrite struct {
	out      *jsontext.Encoder
	onString func(text string) error
	onKey    func(key string) string
	onFold   func(key string, in *jsontext.Decoder) error // nil when the input has no folds
}

func (r *rewrite) value(in *jsontext.Decoder) error {
	token, err := in.ReadToken()
	if err != nil {
		return err
	}
	switch token.Kind() {
	case '"':
		return r.onString(token.String())
	case '{':
		return r.object(in)
	case '[':
		for err = r.out.WriteToken(token); err == nil && in.PeekKind() != ']'; {
			err = r.value(in)
		}
		if err != nil {
			return err
		}
		return r.value(in)
	default:
		return r.out.WriteToken(token)
	}
}

func (r *rewrite) object(in *jsontext.Decoder) error {
	for first := true; ; first = false {
		token, err := in.ReadToken()
		if err != nil {
			return err
		}
		key, ended := token.String(), token.Kind() == '}'
		if first && r.onFold != nil && looksFolded(key) && !strings.HasPrefix(key, "$$") {
			return r.onFold(key, in)
		}
		if first {
			if err := r.out.WriteToken(jsontext.BeginObject); err != nil {
				return err
			}
		}
		if ended {
			return r.out.WriteToken(jsontext.EndObject)
		}
		if looksFolded(key) {
			key = r.onKey(key)
		}
		if err := r.out.WriteToken(jsontext.String(key)); err != nil {
			return err
		}
		if err := r.value(in); err != nil {
			return err
		}
	}
}

func decoder(content []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(content), lenient)
}

// fold lays compact JSON out for reading. shared is asked, for each long text, whether it is kept under text/.
func fold(plain []byte, shared func(hash, text string) bool) ([]byte, error) {
	var out bytes.Buffer
	f := &folder{shared: shared, seen: map[string]bool{}}
	f.rewrite = rewrite{
		out:      jsontext.NewEncoder(&out, lenient, jsontext.WithIndent("  ")),
		onString: f.text,
		onKey:    func(key string) string { return "$" + key },
	}
	err := f.value(decoder(plain))
	return out.Bytes(), err
}

type folder struct {
	rewrite
	shared   func(hash, text string) bool
	seen     map[string]bool
	embedded bool
}

func (f *folder) text(text string) error {
	if len(text) >= longText {
		hash := record.Hash([]byte(text))
		if f.shared(hash, text) {
			return json.MarshalEncode(f.out, map[string]string{foldText: hash})
		}
		if f.seen[hash] {
			return json.MarshalEncode(f.out, map[string]string{foldSame: hash})
		}
		f.seen[hash] = true
	}
	if !f.embedded && len(text) >= longText && text[0] == '{' {
		if compact, _ := record.ParseValue([]byte(text)); string(compact) == text {
			return f.embed(text)
		}
	}
	if strings.Contains(strings.TrimRight(text, "\n"), "\n") {
		return json.MarshalEncode(f.out, map[string][]string{foldLines: strings.Split(text, "\n")})
	}
	return f.out.WriteToken(jsontext.String(text))
}

func (f *folder) embed(text string) error {
	f.embedded = true
	defer func() { f.embedded = false }()
	return errors.Join(f.out.WriteToken(jsontext.BeginObject), f.out.WriteToken(jsontext.String(foldJSON)),
		f.value(decoder([]byte(text))), f.out.WriteToken(jsontext.EndObject))
}

// unfold is the reverse of fold.
func unfold(content []byte, shared func(hash string) (string, error)) ([]byte, error) {
	u := &unfolder{shared: shared, seen: map[string]string{}}
	in := decoder(content)
	plain, err := u.run(in)
	if _, trailing := in.ReadToken(); err == nil && !errors.Is(trailing, io.EOF) {
		err = errors.New("more follows the case")
	}
	return plain, err
}

type unfolder struct {
	rewrite
	shared   func(hash string) (string, error)
	seen     map[string]string
	embedded bool
}

func (u *unfolder) run(in *jsontext.Decoder) ([]byte, error) {
	var out bytes.Buffer
	u.rewrite = rewrite{
		out: jsontext.NewEncoder(&out, lenient), onString: u.text, onFold: u.fold,
		onKey: func(key string) string { return key[1:] },
	}
	err := u.value(in)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

func (u *unfolder) text(text string) error {
	if len(text) >= longText {
		u.seen[record.Hash([]byte(text))] = text
	}
	return u.out.WriteToken(jsontext.String(text))
}

func (u *unfolder) fold(key string, in *jsontext.Decoder) error {
	text, err := u.folded(key, in)
	if err != nil {
		return err
	}
	if end, err := in.ReadToken(); err != nil || end.Kind() != '}' {
		return fmt.Errorf("%s must stand alone", key)
	}
	return u.text(text)
}

func (u *unfolder) folded(key string, in *jsontext.Decoder) (string, error) {
	switch {
	case key == foldLines:
		var lines []string
		err := json.UnmarshalDecode(in, &lines)
		return strings.Join(lines, "\n"), err
	case key == foldJSON && u.embedded:
		return "", errors.New(foldJSON + " is nested")
	case key == foldJSON:
		plain, err := (&unfolder{shared: u.shared, seen: u.seen, embedded: true}).run(in)
		return string(plain), err
	}
	var hash string
	if err := json.UnmarshalDecode(in, &hash); err != nil {
		return "", err
	}
	if key == foldText {
		return u.shared(hash)
	}
	text, found := u.seen[hash]
	if !found {
		return "", errors.New("text that it repeats has been edited")
	}
	return text, nil
}
