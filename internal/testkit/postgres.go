package testkit

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Database is a PostgreSQL server of one test's own, on loopback.
type Database struct {
	URL string

	tb       testing.TB
	bin, dir string
	port     int
}

// Postgres starts a server, which stops when the test ends. Without PostgreSQL the test is skipped, or fails when CI is set.
func Postgres(tb testing.TB) *Database {
	tb.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps it off PATH
	if found == nil {
		found = []string{Program(tb, "initdb")}
	}
	dir, err := os.MkdirTemp("", "holdfast-postgres-")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || listener.Close() != nil || os.Chmod(dir, 0o777) != nil {
		tb.Fatal("finding a port: ", err)
	}
	d := &Database{tb: tb, bin: filepath.Dir(found[len(found)-1]), dir: filepath.Join(dir, "data"), port: listener.Addr().(*net.TCPAddr).Port}
	d.URL = fmt.Sprintf("postgres://tester@127.0.0.1:%d/postgres", d.port)
	d.run("initdb", "--username=tester", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
	d.control("start")
	tb.Cleanup(func() { d.control("stop") })
	return d
}

// Restart stops the server as a crash would, and starts it again.
func (d *Database) Restart() { d.control("restart") }

func (d *Database) control(action string) {
	d.run("pg_ctl", action, "--wait", "--mode=immediate", "--log="+d.dir+".log",
		fmt.Sprintf("--options=-p %d -c listen_addresses=127.0.0.1 -c unix_socket_directories=", d.port))
}

func (d *Database) run(program string, args ...string) {
	argv := append([]string{filepath.Join(d.bin, program), "--pgdata=" + d.dir}, args...)
	if os.Geteuid() == 0 { // PostgreSQL will not run as root
		argv = append([]string{"setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"}, argv...)
	}
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir = filepath.Dir(d.dir)
	if output, err := command.CombinedOutput(); err != nil {
		d.tb.Fatalf("%s: %v\n%s", program, err, output)
	}
}
