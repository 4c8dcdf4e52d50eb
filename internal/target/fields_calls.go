package target

import (
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

const offeredTools = "offered_tools"

// callSource reads a list from a sample's recorded calls, so that the app need not report it.
type callSource func(calls []record.Call) record.Value

func (source callSource) read(calls []record.Call) record.Value {
	if source == nil {
		return ""
	}
	return source(calls)
}

func parseCallSource(node spec.Node) (callSource, error) {
	return nil, node.Errorf("expected a JSONPath such as $.sources")
}
