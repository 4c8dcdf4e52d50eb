package table

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"holdfast/internal/record"
)

var pythonWords = map[string]string{"None": "null", "nan": "null", "True": "true", "False": "false"}

// pythonLiteral reads a list or a dict as pandas writes it into a cell. It is absent for any other text.
func pythonLiteral(text string) record.Value {
	var json strings.Builder
	afterString := false
	for rest := strings.TrimSpace(text); rest != ""; rest = strings.TrimLeft(rest, " \n") {
		isString := rest[0] == '\'' || rest[0] == '"'
		var token string
		switch {
		case isString && afterString: // NumPy puts no commas in an array
			token = ","
			isString = false
		case isString:
			if token, rest = pythonString(rest); token == "" {
				return ""
			}
		default:
			end := max(1, strings.IndexAny(rest+" ", "[]{},: \n"))
			token, rest = rest[:end], rest[end:]
			if word, isWord := pythonWords[token]; isWord {
				token = word
			}
		}
		afterString = isString
		json.WriteString(token + " ")
	}
	value, _ := record.ParseValue([]byte(json.String()))
	return value
}

// pythonString reads the string at the start of text as JSON, which is empty when it is malformed.
func pythonString(text string) (json, rest string) {
	var unquoted []byte
	for rest = text[1:]; !strings.HasPrefix(rest, text[:1]); {
		r, _, tail, err := strconv.UnquoteChar(rest, text[0])
		if err != nil {
			return "", ""
		}
		unquoted, rest = utf8.AppendRune(unquoted, r), tail
	}
	return string(record.String(string(unquoted))), rest[1:]
}
