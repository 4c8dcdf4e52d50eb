package spec

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
)

// Decoder is a type that reads itself, usually because it has a short form and a long one.
type Decoder interface {
	DecodeSpec(node Node) error
}

// Decode fills target, a pointer, from the node, and leaves alone what the user did not give.
//
// Struct fields are named by their `json` tags and described by their `doc` tags; an unknown key is an error. Any scalar
// can fill a string, exactly as it was written, and one value can fill a list.
func (n Node) Decode(target any) error { return n.decode(reflect.ValueOf(target).Elem()) }

func (n Node) decode(target reflect.Value) error {
	switch typed := target.Addr().Interface().(type) {
	case *Node:
		*typed = n
		return nil
	case *record.Value:
		*typed = n.Value
		return nil
	}
	if !n.Present() {
		return nil
	}
	switch typed := target.Addr().Interface().(type) {
	case Decoder:
		return typed.DecodeSpec(n)
	case *time.Duration:
		return n.decodeDuration(typed)
	case encoding.TextUnmarshaler:
		if err := typed.UnmarshalText([]byte(n.Value.Text())); err != nil {
			return n.Errorf("%v", err)
		}
		return nil
	}
	switch target.Kind() {
	case reflect.Pointer:
		if target.IsNil() {
			target.Set(reflect.New(target.Type().Elem()))
		}
		return n.decode(target.Elem())
	case reflect.Struct:
		return n.decodeStruct(target)
	case reflect.Map:
		return n.decodeMap(target)
	case reflect.Slice:
		return n.decodeList(target)
	case reflect.Interface:
		target.Set(reflect.ValueOf(n.Value.Any()))
		return nil
	default:
		return n.decodeScalar(target)
	}
}

func (n Node) decodeStruct(target reflect.Value) error {
	if !n.Value.IsObject() {
		return n.wrongType("keys and values")
	}
	fields := fieldsOf(target.Type())
	var faults []error
	for _, member := range n.Members() {
		if index, known := fields.index[member.Key]; known {
			faults = append(faults, member.decode(target.FieldByIndex(index)))
		} else {
			faults = append(faults, member.Errorf("unknown key %q: %s", member.Key, Suggest(member.Key, fields.names)))
		}
	}
	return errors.Join(faults...)
}

func (n Node) decodeMap(target reflect.Value) error {
	if !n.Value.IsObject() {
		return n.wrongType("keys and values")
	}
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	for _, member := range n.Members() {
		value := reflect.New(target.Type().Elem()).Elem()
		if err := member.decode(value); err != nil {
			return err
		}
		target.SetMapIndex(reflect.ValueOf(member.Key).Convert(target.Type().Key()), value)
	}
	return nil
}

func (n Node) decodeList(target reflect.Value) error {
	items := n.Items()
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		if err := item.decode(target.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (n Node) decodeScalar(target reflect.Value) error {
	text := n.Value.Text()
	switch {
	case target.Kind() == reflect.String:
		if n.Value.IsObject() || n.Value.IsList() {
			return n.wrongType("text")
		}
		target.SetString(text)
	case target.Kind() == reflect.Bool:
		switch strings.ToLower(strings.TrimSpace(text)) {
		case "true", "yes", "y", "1":
			target.SetBool(true)
		case "false", "no", "n", "0":
			target.SetBool(false)
		default:
			return n.wrongType("true or false")
		}
	case target.CanInt():
		number, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimSpace(text), ".0"), 10, target.Type().Bits())
		if err != nil {
			return n.wrongType("a whole number")
		}
		target.SetInt(number)
	case target.CanFloat():
		number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return n.wrongType("a number")
		}
		target.SetFloat(number)
	}
	return nil
}

func (n Node) decodeDuration(target *time.Duration) (err error) {
	if *target, err = time.ParseDuration(strings.ReplaceAll(n.Value.Text(), " ", "")); err != nil || *target < 0 {
		return n.wrongType("a time with its unit, such as 500ms, 30s or 2m")
	}
	return nil
}

func (n Node) wrongType(wanted string) error {
	got := record.Clip(string(n.Value), 40)
	if n.Value.IsObject() {
		got = "keys and values"
	} else if n.Value.IsList() {
		got = "a list"
	}
	if key := jsontext.Pointer(n.Origin.Pointer).LastToken(); strings.Trim(key, "0123456789") != "" {
		return n.Errorf("%s needs %s, not %s", key, wanted, got)
	}
	return n.Errorf("expected %s, not %s", wanted, got)
}

type structFields struct {
	names []string
	index map[string][]int
}

var knownFields sync.Map

func fieldsOf(t reflect.Type) *structFields {
	if known, ok := knownFields.Load(t); ok {
		return known.(*structFields)
	}
	fields := &structFields{index: map[string][]int{}}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields.names = append(fields.names, name)
			fields.index[name] = field.Index
		}
	}
	knownFields.Store(t, fields)
	return fields
}

// Share is a proportion, written as 20% or 0.2.
type Share float64

// UnmarshalText reads either form.
func (s *Share) UnmarshalText(text []byte) error {
	digits, percent := strings.CutSuffix(strings.TrimSpace(string(text)), "%")
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	switch {
	case err != nil || !(number >= 0) || math.IsInf(number, 0):
		return fmt.Errorf("expected a share such as 20%% or 0.2, not %q", text)
	case percent:
		number /= 100
	case number > 1:
		return fmt.Errorf("%s is ambiguous: write %s%% for a percentage", text, text)
	}
	*s = Share(number)
	return nil
}
