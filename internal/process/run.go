package process

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
)

// Limits on what is kept of a program's output.
const (
	MaxOutput = 64 << 20
	tailSize  = 8 << 10
)

// ErrTooMuchOutput says that a program wrote more than MaxOutput.
var ErrTooMuchOutput = fmt.Errorf("wrote more than %d MiB of output", MaxOutput>>20)

// Result is what a program wrote.
type Result struct {
	Stdout []byte
	Stderr string // the end of it
}

// Run gives stdin to a command and waits for it. The Result holds what was written even when there is an error, which is
// the cause of ctx, ErrTooMuchOutput, an *exec.ExitError, or one line on why the command could not start.
func Run(ctx context.Context, command Command, stdin string) (Result, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout := bounded{overflow: stop}
	var stderr Tail
	process, err := Start(command, &stdout, &stderr)
	if err != nil {
		return Result{}, err
	}
	go func() {
		// A program need not read its input.
		_, _ = io.WriteString(process.Stdin, stdin)
		_ = process.Stdin.Close()
	}()
	if err = process.Await(ctx); stdout.full {
		err = ErrTooMuchOutput
	}
	return Result{stdout.content, stderr.Take()}, err
}

type bounded struct {
	content  []byte
	full     bool
	overflow context.CancelCauseFunc
}

func (b *bounded) Write(data []byte) (int, error) {
	if b.full = len(b.content)+len(data) > MaxOutput; b.full {
		b.overflow(ErrTooMuchOutput)
		return 0, ErrTooMuchOutput
	}
	b.content = append(b.content, data...)
	return len(data), nil
}

// Tail keeps the last few kilobytes written to it. It is safe for concurrent use.
type Tail struct {
	mu      sync.Mutex
	content []byte
}

func (t *Tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.content = append(t.content, data...); len(t.content) > 4*tailSize {
		t.content = t.content[:copy(t.content, t.content[len(t.content)-tailSize-1:])]
	}
	return len(data), nil
}

// Peek returns the text.
func (t *Tail) Peek() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text()
}

// Take returns the text and empties the Tail.
func (t *Tail) Take() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := t.text()
	t.content = t.content[:0]
	return text
}

// text cuts between words, since half a credential would escape scrubbing.
func (t *Tail) text() string {
	text := string(t.content)
	if len(text) > tailSize {
		text = text[len(text)-tailSize:]
		cut := strings.IndexAny(text[:tailSize/2], " \t\n")
		if cut < 0 {
			cut = tailSize / 2
		}
		text = "…" + text[cut:]
	}
	return strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
}
