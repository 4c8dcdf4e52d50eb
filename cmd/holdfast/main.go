// Command holdfast proves whether a change made an AI system better or worse.
package main

import (
	"os"

	"holdfast/internal/cli"
)

func main() { os.Exit(cli.Main()) }
