// Package exact reads numbers from JSON and prose, and compares values, without rounding error.
package exact

import (
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"holdfast/internal/record"
)

// maxDigits bounds a number's length and its exponent, so that no output can make arithmetic slow.
const maxDigits = 1000

// Parse reads text that is one number in JSON's notation. "007" and "1,200" are not.
func Parse(text string) (*big.Rat, bool) {
	if text == "" || len(text) > maxDigits || !isDigit(text[len(text)-1]) || (text[0] != '-' && !isDigit(text[0])) {
		return nil, false
	}
	if !jsontext.Value(text).IsValid() {
		return nil, false
	}
	return decimal(text)
}

func decimal(text string) (*big.Rat, bool) {
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return new(big.Rat).SetInt64(whole), true
	}
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		if exponent, err := strconv.Atoi(text[at+1:]); err != nil || exponent > maxDigits || exponent < -maxDigits {
			return nil, false
		}
	}
	if len(text) > maxDigits {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

// Of returns a decoded number exactly. A float stands for its shortest decimal, so 0.1 is one tenth.
func Of(value any) (*big.Rat, bool) {
	switch number := value.(type) {
	case *big.Rat:
		return number, true
	case record.Number:
		return decimal(string(number))
	case int:
		return new(big.Rat).SetInt64(int64(number)), true
	case float64:
		if math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, false
		}
		return decimal(strconv.FormatFloat(number, 'g', -1, 64))
	}
	return nil, false
}

// Read is Of that also takes text holding one number, as a CSV cell or a program's stdout does.
func Read(value any) (*big.Rat, bool) {
	if text, isText := value.(string); isText {
		return Parse(strings.TrimSpace(text))
	}
	return Of(value)
}

// Format writes a number in decimals: all of them when they end, otherwise twelve.
func Format(number *big.Rat) string {
	places, ends := number.FloatPrec()
	if !ends {
		places = 12
	}
	return number.FloatString(places)
}

// Equal compares decoded JSON. Key order does not matter, and a number or boolean equals text that spells it.
func Equal(a, b any) bool {
	switch x := a.(type) {
	case nil:
		return b == nil
	case string:
		if y, isText := b.(string); isText {
			return x == y
		}
		return Equal(b, a)
	case bool:
		text, isText := b.(string)
		return b == x || (isText && strings.EqualFold(strings.TrimSpace(text), strconv.FormatBool(x)))
	case []any:
		y, isList := b.([]any)
		return isList && slices.EqualFunc(x, y, Equal)
	case map[string]any:
		y, isMap := b.(map[string]any)
		return isMap && maps.EqualFunc(x, y, Equal)
	}
	x, isNumber := Of(a)
	if !isNumber {
		return a == b
	}
	y, isNumber := Read(b)
	return isNumber && x.Cmp(y) == 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
