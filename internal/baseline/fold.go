package baseline

import (
	"bytes"
	"errors"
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

func decoder(content []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(content), lenient)
}

// fold lays compact JSON out for reading. shared is asked, for each long text, whether it is kept under text/.
func fold(plain []byte, shared func(hash, text string) bool) ([]byte, error) {
	out := bytes.NewBuffer(make([]byte, 0, 3*len(plain)))
	f := &folder{out: jsontext.NewEncoder(out, lenient, jsontext.WithIndent("  ")), shared: shared, seen: map[string]bool{}}
	err := f.value(decoder(plain))
	return out.Bytes(), err
}

type folder struct {
	out      *jsontext.Encoder
	shared   func(hash, text string) bool
	seen     map[string]bool
	embedded bool
}

// value copies one JSON value, a token at a time.
func (f *folder) value(in *jsontext.Decoder) error {
	for {
		token, err := in.ReadToken()
		if err != nil {
			return err
		}
		within, place := in.StackIndex(in.StackDepth())
		switch isKey := within == '{' && place%2 == 1; {
		case token.Kind() != '"':
			err = f.out.WriteToken(token)
		case !isKey:
			err = f.text(token.String())
		case looksFolded(token.String()):
			err = f.out.WriteToken(jsontext.String("$" + token.String()))
		default:
			err = f.out.WriteToken(token)
		}
		if err != nil || in.StackDepth() == 0 {
			return err
		}
	}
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
