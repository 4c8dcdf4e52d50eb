package judge

import (
	"slices"
	"strings"

	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// What a constrained reply may hold.
const (
	pieceWords    = 6
	mostPieces    = 400
	reasonLength  = 80
	mostFindings  = 5
	freeTextShape = `{"type":"string"}`
)

// schema puts the grounds before the verdict, since a model writes keys in that order.
func (q *Question) schema(constrained bool) record.Value {
	quote, reason := record.Value(freeTextShape), record.Value(freeTextShape)
	list := map[string]any{"type": "array"}
	if constrained {
		reason = record.ValueOf(map[string]any{"type": "string", "minLength": 1, "maxLength": reasonLength})
		list["maxItems"] = mostFindings
		if pieces := q.pieces(); len(pieces) > 0 && len(pieces) <= mostPieces {
			quote = oneOf(pieces)
		}
	}
	var names []string
	for _, choice := range q.choices() {
		names = append(names, choice.Name)
	}
	grounds := []spec.Member{property("quote", quote), property("reason", reason)}
	if q.Every {
		list["items"] = closedObject(grounds)
		grounds = []spec.Member{property("findings", record.ValueOf(list))}
	}
	return closedObject(append(grounds, property("verdict", oneOf(names))))
}

func property(name string, shape record.Value) spec.Member {
	return spec.Member{Key: name, Node: spec.Node{Value: shape}}
}

func oneOf(texts []string) record.Value {
	return record.ValueOf(map[string]any{"type": "string", "enum": texts})
}

func closedObject(properties []spec.Member) record.Value {
	var names []string
	for _, member := range properties {
		names = append(names, member.Key)
	}
	return record.ValueOf(map[string]any{"type": "object", "properties": spec.Object(properties), "required": names, "additionalProperties": false})
}

// pieces cuts the quotable texts into short runs of words that end where a clause does.
func (q *Question) pieces() (pieces []string) {
	places, _ := q.quotable()
	for _, place := range places {
		words, from := strings.Fields(q.Texts[place].Body), 0
		for i, word := range words {
			if i+1-from < pieceWords && i+1 < len(words) && (i == from || !strings.ContainsAny(word[len(word)-1:], ".,;:!?")) {
				continue
			}
			if piece := strings.Join(words[from:i+1], " "); !slices.Contains(pieces, piece) {
				pieces = append(pieces, piece)
			}
			if from = i + 1; len(pieces) > mostPieces {
				return pieces
			}
		}
	}
	return pieces
}
