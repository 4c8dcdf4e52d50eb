package engine

import (
	"context"
	"io"

	"holdfast/internal/recorder"
)

// StandInForMCP joins an app's MCP client to the recorder of the run that started the app.
func StandInForMCP(ctx context.Context, address, name string, stdin io.Reader, stdout io.Writer) error {
	return recorder.Shim(ctx, address, name, stdin, stdout)
}

// Wrapper is the module that puts a function under the recorder, for python or node.
func Wrapper(language string) string {
	if language == "node" {
		return recorder.NodeWrapper
	}
	return recorder.PythonWrapper
}
