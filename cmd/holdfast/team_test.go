package main

import (
	"os"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"holdfast/internal/testkit"
)

var databases sync.Map // by scenario

func init() {
	// postgres starts a database and sets $DATABASE; postgres restart crashes it and starts it again.
	commands["postgres"] = taking(0, func(ts *testscript.TestScript, args []string) {
		if len(args) > 0 {
			database, _ := databases.Load(ts)
			database.(*testkit.Database).Restart()
			return
		}
		database := testkit.Postgres(testOf(ts))
		databases.Store(ts, database)
		ts.Setenv("DATABASE", database.URL)
	})
	// clone FROM TO copies a folder.
	commands["clone"] = taking(2, func(ts *testscript.TestScript, args []string) {
		ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
	})
}
