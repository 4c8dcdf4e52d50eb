package defect

import (
	"testing"

	"holdfast/internal/spec"
)

func TestExamplesKeepTheirSide(t *testing.T) {
	const want = "The output is free of the defect a: d\nThis is the defect: x\nThis is not the defect: z"
	for _, examples := range []string{"is: x, is_not: z", "examples: [x], non_examples: [z]", "examples: x, not: z", "examples: {is: [x], is_not: [z]}"} {
		written, err := spec.Parse("", []byte("a: {severity: minor, description: d, "+examples+"}"))
		if err != nil {
			t.Fatal(err)
		}
		if key, err := ReadKey(written); err != nil || key[0].Statement() != want {
			t.Errorf("%s: got %+v, %v", examples, key, err)
		}
	}
}
