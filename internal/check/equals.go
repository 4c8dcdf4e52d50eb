package check

import (
	"cmp"
	stdjson "encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"holdfast/internal/exact"
	"holdfast/internal/record"
)

func init() {
	register(Kind{
		Name:         "equals",
		Summary:      "The output is this text, number or JSON value.",
		Example:      "equals: director",
		Shapes:       []any{record.Value(""), textOptions{}},
		UsesExpected: true,
		New:          textKind("equals", prepareEquals),
	})
}

func prepareEquals(want record.Value, o textOptions) (comparison, error) {
	expected := shown(want)
	return func(s *Subject) record.Verdict {
		verdict := compared(o.same(want, s.Value), expected, shown(s.Value))
		if verdict.Status == record.Fail {
			verdict.Reason = cmp.Or(firstDifference(structured(want), structured(s.Value)), verdict.Reason)
		}
		return verdict
	}, nil
}

// same compares two values as a reader would: JSON by content, numbers by value, text without the space around it.
func (o textOptions) same(want, got record.Value) bool {
	if want == got {
		return true
	}
	want, got = structured(want), structured(got)
	if want.IsObject() || want.IsList() {
		return exact.Equal(record.Value(o.normal(string(want))).Any(), record.Value(o.normal(string(got))).Any())
	}
	wantText, gotText := strings.TrimSpace(want.Text()), strings.TrimSpace(got.Text())
	if o.normal(wantText) == o.normal(gotText) {
		return got != ""
	}
	number, isNumber := exact.Parse(wantText)
	if !isNumber || got.IsList() || got.IsObject() {
		return (want == "true" || want == "false") && strings.EqualFold(wantText, gotText)
	}
	mention, alone := exact.Lone(gotText)
	if !alone || mention.Value.Cmp(number) != 0 {
		return false
	}
	// As text, 007 may be a code and 1.10 a version.
	if len(mention.Digits) > 1 && mention.Digits[0] == '0' && mention.Digits[1] != '.' {
		return false
	}
	scientific := strings.ContainsAny(wantText+mention.Digits, "eE")
	return !want.IsString() || !got.IsString() || number.IsInt() || scientific || mention.Digits == strings.TrimPrefix(wantText, "-")
}

// firstDifference points at the place where two long values part. It is empty when both can be shown whole.
func firstDifference(want, got record.Value) string {
	if want.IsObject() && got.IsObject() || want.IsList() && got.IsList() {
		return differenceAt("$", want.Any(), got.Any())
	}
	a, b := strings.TrimSpace(want.Text()), strings.TrimSpace(got.Text())
	if shown(want) != shown(got) && max(len(a), len(b)) < shownLength/2 {
		return ""
	}
	at := 0
	for at < min(len(a), len(b)) && a[at] == b[at] {
		at++
	}
	for at > 0 && at < len(a) && !utf8.RuneStart(a[at]) {
		at--
	}
	return fmt.Sprintf("from character %d, expected %.40q, got %.40q", utf8.RuneCountInString(a[:at])+1, a[at:], b[at:])
}

func differenceAt(path string, want, got any) string {
	wantObject, wantsObject := want.(map[string]any)
	if gotObject, isObject := got.(map[string]any); wantsObject && isObject {
		return differenceInObject(path, wantObject, gotObject)
	}
	wantList, wantsList := want.([]any)
	gotList, isList := got.([]any)
	if !wantsList || !isList {
		return fmt.Sprintf("at %s, expected %s, got %s", path, shown(jsonOf(want)), shown(jsonOf(got)))
	}
	for i := range min(len(wantList), len(gotList)) {
		if !exact.Equal(wantList[i], gotList[i]) {
			return differenceAt(fmt.Sprintf("%s[%d]", path, i), wantList[i], gotList[i])
		}
	}
	return fmt.Sprintf("at %s, expected %s, got %d", path, record.Count(len(wantList), "item"), len(gotList))
}

func differenceInObject(path string, want, got map[string]any) string {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if value, present := got[key]; !present {
			return fmt.Sprintf("%s has no key %q", path, key)
		} else if !exact.Equal(want[key], value) {
			return differenceAt(path+"."+key, want[key], value)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(got)) {
		if _, wanted := want[key]; !wanted {
			return fmt.Sprintf("%s has the extra key %q", path, key)
		}
	}
	return ""
}

// jsonOf encodes what Value.Any decoded, keeping its numbers as they were written.
func jsonOf(decoded any) record.Value {
	encoded, _ := stdjson.Marshal(decoded)
	value, _ := record.ParseValue(encoded)
	return value
}
