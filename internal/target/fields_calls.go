package target

import (
	"cmp"
	"slices"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/wire"
)

const offeredTools = "offered_tools"

// callSource reads a list from a sample's recorded calls, so that the app need not report it. With no such call the
// list is empty, not absent: the system retrieved nothing.
type callSource func(calls []record.Call) record.Value

func (source callSource) read(calls []record.Call) record.Value {
	if source == nil {
		return ""
	}
	return source(slices.DeleteFunc(slices.Clone(calls), func(call record.Call) bool {
		return call.By != "" || call.Transient || call.Error != ""
	}))
}

type toolResultsSpec struct {
	Tool string    `json:"tool" doc:"A name under tools, one of an MCP server's tools, or SERVER.TOOL."`
	At   spec.Node `json:"at" doc:"A JSONPath to the list in each result."`
	ID   spec.Node `json:"id" doc:"A JSONPath to each item's id."`
	Text spec.Node `json:"text" doc:"A JSONPath to each item's text."`
}

// toolResults picks items from what one tool returned.
type toolResults struct {
	tool         string
	at, id, text *path
}

func parseCallSource(node spec.Node) (callSource, error) {
	if node.Value.IsString() {
		return toolsOffered, nil
	}
	var written toolResultsSpec
	if err := node.Decode(&written); err != nil {
		return nil, err
	}
	if written.Tool == "" {
		return nil, node.Errorf("name the tool whose results to read, as in {tool: search}")
	}
	results := &toolResults{tool: written.Tool}
	var faults [3]error
	results.at, faults[0] = parseOptionalPath(written.At)
	results.id, faults[1] = parseOptionalPath(written.ID)
	results.text, faults[2] = parseOptionalPath(written.Text)
	return results.read, cmp.Or(faults[:]...)
}

func toolsOffered(calls []record.Call) record.Value {
	var names []record.Value
	for _, call := range calls {
		if call.Kind == record.ModelCall {
			for _, name := range wire.OfferedTools(call) {
				names = append(names, record.String(name))
			}
		}
	}
	return listOfDistinct(names)
}

// listOfDistinct keeps the first of each item, whatever score another search gave it.
func listOfDistinct(items []record.Value) record.Value {
	seen := map[record.Value]bool{}
	return record.ValueOf(slices.DeleteFunc(items, func(item record.Value) bool {
		if item.IsObject() {
			item = spec.Node{Value: item}.Without("score").Value
		}
		repeated := seen[item]
		seen[item] = true
		return repeated
	}))
}

func (t *toolResults) read(calls []record.Call) record.Value {
	var items []record.Value
	for _, call := range calls {
		if call.Kind != record.ToolCall || len(call.ToolCalls) == 0 {
			continue
		}
		if name := call.ToolCalls[0].Name; t.tool == call.Tool || t.tool == name || t.tool == call.Tool+"."+name {
			for _, item := range t.listIn(call).Items() {
				items = append(items, t.reshape(item))
			}
		}
	}
	return listOfDistinct(items)
}

// listIn takes a result whole, except that it opens a wrapper such as {"results": […]}.
func (t *toolResults) listIn(call record.Call) spec.Node {
	forms := resultForms(call)
	if t.at != nil {
		var found record.Value
		for _, form := range forms {
			if found = t.at.pick(&document{value: form}); found != "" && found != "[]" {
				break
			}
		}
		return spec.Node{Value: found}
	}
	result := spec.Node{Value: forms[0]}
	lists := slices.DeleteFunc(result.Members(), func(member spec.Member) bool { return !member.Value.IsList() })
	if len(lists) == 1 && !result.Get("id").Present() && !result.Get("text").Present() {
		return lists[0].Node
	}
	return result
}

// resultForms lists the ways to read a tool's result. MCP gives it as text parts, and may repeat it as structured content.
func resultForms(call record.Call) []record.Value {
	if call.Provider != "mcp" {
		return []record.Value{openJSON(call.Text)}
	}
	result := spec.Node{Value: record.String(call.Response).Parsed()}
	var parts []record.Value
	for _, part := range result.Get("content").Items() {
		if text := part.Get("text"); text.Present() {
			parts = append(parts, openJSON(text.Value.Text()))
		} else if resource := part.Get("resource"); resource.Get("text").Present() {
			parts = append(parts, record.ValueOf(map[string]record.Value{"id": resource.Get("uri").Value, "text": resource.Get("text").Value}))
		}
	}
	forms := []record.Value{record.ValueOf(parts)}
	if len(parts) == 1 {
		forms = []record.Value{parts[0], forms[0]}
	}
	structured := result.Get("structuredContent")
	// Python's SDK wraps a bare string as {"result": …}, which says no more than the text does.
	if structured.Present() && !structured.Get("result").Value.IsString() {
		return append([]record.Value{structured.Value}, forms...)
	}
	return append(forms, structured.Value)
}

// openJSON gives the object or list that a text holds, or else the text. Blank text holds nothing.
func openJSON(text string) record.Value {
	if parsed := record.String(text).Parsed(); parsed.IsObject() || parsed.IsList() || parsed == "null" {
		return parsed
	} else if text == "" {
		return ""
	}
	return record.String(text)
}

// reshape gives an item the id and text that it keeps under other names.
func (t *toolResults) reshape(item spec.Node) record.Value {
	source := &document{value: item.Value}
	for _, field := range []struct {
		key string
		at  *path
	}{{"id", t.id}, {"text", t.text}} {
		if value := optional(field.at, source); value != "" {
			item.Value = spec.Object(append(item.Without(field.key).Members(), member(field.key, value)))
		}
	}
	return item.Value
}
