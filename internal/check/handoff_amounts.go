package check

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"holdfast/internal/draft"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

// amountOf is a number itself, the items of a list, or the characters of a text.
func amountOf(value record.Value) *float64 {
	if number, ok := value.Parsed().Float(); ok {
		return &number
	} else if value.IsList() {
		return new(float64(len(itemsOf(value))))
	} else if value.IsString() {
		return new(float64(utf8.RuneCountInString(value.Text())))
	}
	return nil
}

func isProse(value record.Value) bool {
	_, isNumber := value.Parsed().Float()
	return value.IsString() && !isNumber
}

// compare holds what came out of a step against what went in, of which a share must remain. A text that was cut short
// is a fault whatever the share.
func (h *handoff) compare(stage record.Stage, before, after record.Value, share float64, verb, origin string) {
	if before.IsObject() && after.IsObject() {
		for _, member := range (spec.Node{Value: before}).Members() {
			h.compare(stage, member.Value, spec.Node{Value: after}.Get(member.Key).Value, share, verb, member.Key+" "+origin)
		}
		return
	}
	had, has := amountOf(before), amountOf(after)
	if had == nil || has == nil || isProse(before) != isProse(after) {
		return
	}
	h.compared++
	if isProse(before) {
		h.compareText(stage, before.Text(), after.Text(), verb, origin)
		return
	}
	lost := ""
	if before.IsList() && after.IsList() {
		var kept int
		kept, lost = h.compareItems(stage, itemsOf(before), itemsOf(after), verb, origin)
		has = new(float64(kept))
	}
	if *has < share**had {
		number := func(value *float64) string { return strconv.FormatFloat(*value, 'f', -1, 64) }
		h.fault(stage, "%s %s %s of %s %s%s", stage.Name, verb, number(has), number(had), origin, lost)
	}
}

// compareText finds a text that is only the start of what it should be.
func (h *handoff) compareText(stage record.Stage, before, after, verb, origin string) {
	before, after = strings.TrimSpace(before), strings.TrimSpace(after)
	if kept := strings.TrimRight(after, ".… "); len(after) < len(before) && len(kept) < len(strings.TrimRight(before, ".")) && strings.HasPrefix(before, kept) {
		h.fault(stage, "%s %s only the first %d of %d characters %s: it was cut short before %s", stage.Name, verb,
			utf8.RuneCountInString(kept), utf8.RuneCountInString(before), origin, draft.Quoted(before[len(kept):]))
	}
}

// identityLength is how much of a passage with no id tells it from the others, in bytes.
const identityLength = 40

// compareItems pairs items by their ids or their openings. It counts those that were kept, and names one that was not.
func (h *handoff) compareItems(stage record.Stage, before, after []record.Value, verb, origin string) (kept int, lost string) {
	parts := func(item record.Value) (id, text string) {
		node := spec.Node{Value: item}
		text = cmp.Or(node.Get("text").Value, item).Text()
		if id = node.Get("id").Value.Text(); id == "" {
			return text[:min(len(text), identityLength)], text
		}
		return id, node.Get("text").Value.Text()
	}
	arrived := map[string][]string{}
	for _, item := range after {
		id, text := parts(item)
		arrived[id] = append(arrived[id], text)
	}
	for _, item := range before {
		id, text := parts(item)
		if len(arrived[id]) == 0 {
			lost = cmp.Or(lost, ", and not "+draft.Quoted(id))
			continue
		}
		if now := arrived[id][0]; now != id && now != "" {
			h.compareText(stage, text, now, verb, "of "+draft.Quoted(id)+" "+origin)
		}
		kept, arrived[id] = kept+1, arrived[id][1:]
	}
	return kept, lost
}
