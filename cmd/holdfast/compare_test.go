package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"holdfast/internal/record"
)

// The program `faults` is a check that finds as many faults, among as many of 80 items, as the output says.
func init() {
	programs["faults"] = func() {
		var sample struct {
			Output struct {
				Faults int `json:"faults"`
				Seen   int `json:"seen"`
			} `json:"output"`
		}
		read, _ := io.ReadAll(os.Stdin)
		if err := record.Unmarshal(read, &sample); err != nil {
			panic(err)
		}
		findings := slices.Repeat([]record.Finding{{Message: "a wrong figure"}}, sample.Output.Faults)
		fmt.Println(record.ValueOf(map[string]any{"pass": len(findings) == 0, "findings": findings, "seen": sample.Output.Seen, "total": 80}))
	}
}
