package spec

// Key describes one top-level key of holdfast.yaml, for the loader, the manual and the JSON Schema.
type Key struct {
	Name    string
	Summary string // one sentence
	Shapes  []any  // zero values of the Go types that its value may take
}
