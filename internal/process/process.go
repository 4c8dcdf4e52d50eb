// Package process runs users' programs so that nothing they start is left behind.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// drainTime bounds the wait for a pipe that something outside the group, such as a daemon, still holds.
const drainTime = time.Second

// Command is a program and its arguments. No shell reads them.
type Command struct {
	Argv []string // a relative path in Argv[0] starts from Dir
	Dir  string
	Env  []string // nil for our own environment
}

// program finds a bare name on the command's own PATH, as a shell would. os/exec looks only on ours.
func (c Command) program() string {
	name, path := c.Argv[0], ""
	for _, entry := range c.Env {
		if value, found := strings.CutPrefix(entry, "PATH="); found {
			path = value
		}
	}
	if filepath.Base(name) != name {
		return name
	}
	for _, folder := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(folder) {
			return found
		}
	}
	return name
}

// Process is a running program at the head of its own process group. The whole group ends when it does.
type Process struct {
	// Stdin is the program's standard input. Closing it is optional.
	Stdin io.WriteCloser

	id    int
	group *group
	done  chan struct{}
	err   error
}

// Start starts a command. One goroutine writes to stdout and another to stderr; they must differ or be safe for that.
func Start(command Command, stdout, stderr io.Writer) (*Process, error) {
	if len(command.Argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	cmd := exec.Command(command.program(), command.Argv[1:]...)
	cmd.Dir, cmd.Env = command.Dir, command.Env
	var output pipes
	var outErr, errErr error
	cmd.Stdout, outErr = output.open(stdout)
	cmd.Stderr, errErr = output.open(stderr)
	stdin, err := cmd.StdinPipe()
	process := &Process{Stdin: stdin, done: make(chan struct{})}
	if err = errors.Join(err, outErr, errErr); err == nil {
		process.group, err = startGroup(cmd)
	}
	closeAll(output.writers)
	if err != nil {
		output.drain()
		return nil, startError(command.Argv[0], err)
	}
	process.id = cmd.Process.Pid
	go func() {
		process.err = cmd.Wait()
		process.group.release()
		output.drain()
		close(process.done)
	}()
	return process, nil
}

// Done is closed once the group is gone and its output has been delivered.
func (p *Process) Done() <-chan struct{} { return p.done }

// Ended reports whether Done is closed.
func (p *Process) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Wait waits for Done, and returns an *exec.ExitError unless the program exited with 0.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Kill ends the whole group at once, without waiting.
func (p *Process) Kill() { p.group.kill() }

// Stop asks the group to end, kills it after the grace period, and waits.
func (p *Process) Stop(grace time.Duration) {
	p.group.terminate()
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	_ = p.Await(ctx)
}

// Await is Wait, except that it kills the group when ctx ends first, and then returns the cause.
func (p *Process) Await(ctx context.Context) error {
	select {
	case <-p.done:
		return p.err
	case <-ctx.Done():
		p.Kill()
		<-p.done
		return context.Cause(ctx)
	}
}

func startError(program string, err error) error {
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("cannot start %q: it is not on PATH (write ./NAME for a program in the suite's folder)", program)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot start %q: it, or the interpreter on its #! line, does not exist", program)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("cannot start %q: it is not executable (chmod +x it, or put its interpreter first)", program)
	}
	return fmt.Errorf("cannot start %q: %w", program, err)
}

// pipes carries a program's output. os/exec would wait for every process that inherited them before reporting the exit.
type pipes struct {
	readers, writers []*os.File
	copying          sync.WaitGroup
}

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func (p *pipes) open(destination io.Writer) (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.readers, p.writers = append(p.readers, reader), append(p.writers, writer)
	p.copying.Go(func() {
		buffer := buffers.Get().(*[32 << 10]byte)
		defer buffers.Put(buffer)
		// Hiding the file's WriteTo makes io use the pooled buffer.
		_, _ = io.CopyBuffer(destination, struct{ io.Reader }{reader}, buffer[:])
	})
	return writer, nil
}

func (p *pipes) drain() {
	giveUp := time.AfterFunc(drainTime, func() { closeAll(p.readers) })
	p.copying.Wait()
	giveUp.Stop()
	closeAll(p.readers)
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
