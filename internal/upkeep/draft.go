package upkeep

import (
	"cmp"
	"strings"
	"time"

	"holdfast/internal/personal"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// provenance is the meta of a case that was made from a production item.
type provenance struct {
	Item    string         `json:"item"`
	Date    string         `json:"date"`
	Outcome record.Outcome `json:"outcome,omitzero"`
	Route   string         `json:"route,omitzero"`
	Value   *float64       `json:"value,omitzero"`
	Shipped record.Value   `json:"shipped,omitzero"`
}

// ItemOf gives the id of the item that a case was made from, or else the case's own.
func ItemOf(c *record.Case) string { return cmp.Or(metaOf(c, "item"), c.ID) }

func metaOf(c *record.Case, key string) string { return spec.Node{Value: c.Meta}.Get(key).Value.Text() }

// CaseOf makes a case of an item. A correction is its expected value, and what was shipped is kept for a person to read.
func CaseOf(item *record.Item) *record.Case {
	c := &record.Case{ID: strings.Join(strings.Fields(item.ID), "-"), Input: item.Given(), Evidence: item.Evidence, Expected: item.Corrected}
	c.Meta = record.ValueOf(provenance{item.ID, item.Time.Format(time.DateOnly), item.Outcome, item.Route, item.Value, item.Output})
	return c
}

// Redact replaces the personal data in a case as it is written.
func Redact(written []spec.Member, redactor *personal.Redactor) {
	for i, member := range written {
		redacted := spec.Node{Value: redactor.Value(spec.Object(written[i : i+1]))}.Get(member.Key).Value
		if member.Key == "id" && redacted != member.Value {
			redacted = record.String("item-" + record.Hash([]byte(member.Value))[:10])
		}
		written[i].Value = redacted
	}
}
