//go:build unix

package process

import (
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
)

// watchdogScript tracks the live groups. Its input closes when we end, even by kill -9, and it then kills them.
const watchdogScript = `
groups=" "
while read -r change group; do
	if [ "$change" = + ]; then groups="$groups$group "; else groups="${groups%% $group *} ${groups#* $group }"; fi
done
for group in $groups; do kill -s KILL -- "-$group"; done`

// watchdog is the input of the one watchdog. An image with no shell goes without.
var watchdog = sync.OnceValue(func() io.Writer {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return io.Discard
	}
	return input
})

type group struct {
	mu sync.Mutex
	id int // 0 once released, as the system may then reuse it
}

// startGroup also starts a session, so that a program that opens the terminal fails and is not stopped forever.
func startGroup(cmd *exec.Cmd) (*group, error) {
	watching := watchdog()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	_, _ = fmt.Fprintln(watching, "+", cmd.Process.Pid)
	return &group{id: cmd.Process.Pid}, nil
}

func (g *group) kill()      { g.signal(syscall.SIGKILL) }
func (g *group) terminate() { g.signal(syscall.SIGTERM) }

func (g *group) signal(signal syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.id != 0 {
		_ = syscall.Kill(-g.id, signal)
	}
}

func (g *group) release() {
	g.kill()
	g.mu.Lock()
	defer g.mu.Unlock()
	_, _ = fmt.Fprintln(watchdog(), "-", g.id)
	g.id = 0
}
