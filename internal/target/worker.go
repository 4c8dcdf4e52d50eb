package target

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"holdfast/internal/process"
	"holdfast/internal/record"
	"holdfast/internal/spec"
)

func init() {
	register(kind{
		name:     "worker",
		summary:  "A long-lived program, in any language, that answers one line of JSON with another.",
		shapes:   []any{[]string{}},
		settings: []spec.Key{tracesKey},
		open: func(system *System, value spec.Node) (runner, error) {
			argv, err := argvOf(value)
			return newWorkers(system, value, func(string) ([]string, []string, error) { return argv, nil, nil }), err
		},
	})
}

const (
	protocolVersion = 1
	startTime       = 2 * time.Minute // the least that a worker or a service is given to start
	stopTime        = 2 * time.Second
	markTime        = 10 * time.Second
	endOfLog        = 0x1e
	quietTime       = time.Second // for which work left running may make no call, before it is taken to be permanent
)

type workerRequest struct {
	ID    int               `json:"id"`
	Input record.Value      `json:"input"`
	Env   map[string]string `json:"env"`
}

// settleRequest asks a worker that said it was busy whether it still is.
type settleRequest struct {
	ID     int  `json:"id"`
	Settle bool `json:"settle"`
}

// oneLine escapes what JSON allows in a string but some readers, such as Node's, take for the end of a line.
var oneLine = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("\u0085", `\u0085`, "\u2028", `\u2028`, "\u2029", `\u2029`)
})

type workerReply struct {
	Ready    int          `json:"ready"`
	MarksLog bool         `json:"marks_log"`
	ID       int          `json:"id"`
	Output   record.Value `json:"output"`
	Error    record.Value `json:"error"`
	Busy     bool         `json:"busy"`
}

// worker is one process that speaks the line protocol. It has one sample at a time, so its calls are that sample's.
type worker struct {
	pool     *pool
	taps     *taps
	process  *process.Process
	log      workerLog
	replies  replyReader
	asked    int
	marksLog bool
	broken   bool
}

// workerLog is a worker's stderr. That is another pipe than its replies, so a mark says when a sample's part is all here.
type workerLog struct {
	process.Tail
	marks chan struct{}
}

func (l *workerLog) Write(data []byte) (int, error) {
	text, after, marked := bytes.Cut(data, []byte{endOfLog})
	_, _ = l.Tail.Write(text)
	if marked {
		_, _ = l.Tail.Write(after)
		select {
		case l.marks <- struct{}{}:
		default:
		}
	}
	return len(data), nil
}

// replyReader picks replies from a worker's stdout. Any other line is something that the app printed.
type replyReader struct {
	line    []byte
	printed *process.Tail
	read    chan workerReply

	mu       sync.Mutex
	expected int // the id in flight; 0 for the ready line
}

func (r *replyReader) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		if r.line = append(r.line, part...); len(r.line) > process.MaxOutput {
			r.deliver(workerReply{Error: record.String(process.ErrTooMuchOutput.Error())})
			return 0, process.ErrTooMuchOutput
		}
		if part[len(part)-1] == '\n' {
			r.readLine()
			r.line = r.line[:0]
		}
	}
	return len(data), nil
}

func (r *replyReader) readLine() {
	r.mu.Lock()
	expected := r.expected
	r.mu.Unlock()
	var reply workerReply
	switch {
	case len(r.line) == 1:
	case record.Unmarshal(r.line, &reply) != nil || reply.ID != expected,
		expected == 0 && reply.Ready == 0,
		expected > 0 && reply.Output == "" && reply.Error.IsNull():
		_, _ = r.printed.Write(r.line)
	default:
		r.deliver(reply)
	}
}

func (r *replyReader) deliver(reply workerReply) {
	r.expect(-1)
	select {
	case r.read <- reply:
	default:
	}
}

func (r *replyReader) expect(id int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.expected = id
}

func (p *pool) startWorker(ctx context.Context) (*worker, error) {
	system := p.workers.system
	command, err := p.workers.command()
	if err != nil {
		return nil, fault(err)
	}
	w := &worker{pool: p, log: workerLog{marks: make(chan struct{}, 1)}}
	w.replies = replyReader{printed: &w.log.Tail, read: make(chan workerReply, 1)}
	if w.taps, err = system.tap(p.mode, p.env, command.Env...); err != nil {
		return nil, err
	}
	command.Env = w.taps.env
	if w.process, err = process.Start(command, &w.replies, &w.log); err != nil {
		w.taps.close()
		return nil, fault(p.workers.node.Errorf("%v", err))
	}
	limit := max(system.env.Suite.Timeout, startTime)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf(`no {"ready": 1} line within %v`, limit))
	defer cancel()
	ready, err := w.await(ctx)
	if err == nil && ready.Ready != protocolVersion {
		err = fmt.Errorf("it speaks protocol %d, and this holdfast speaks %d", ready.Ready, protocolVersion)
	}
	if err != nil {
		w.stop()
		return nil, w.taps.failedStart(fmt.Errorf("the worker did not start: %w", err), w.log.Take())
	}
	w.marksLog = ready.MarksLog
	w.awaitMark()
	w.log.Take()
	return w, nil
}

// awaitMark waits for all that the worker logged before its last reply. A worker that sends no mark is not waited for again.
func (w *worker) awaitMark() {
	if !w.marksLog {
		return
	}
	select {
	case <-w.log.marks:
	case <-w.process.Done():
	case <-time.After(markTime):
		w.marksLog = false
	}
}

func (w *worker) await(ctx context.Context) (workerReply, error) {
	select {
	case reply := <-w.replies.read:
		return reply, nil
	case <-ctx.Done():
		w.broken = true
		return workerReply{}, w.process.Await(ctx)
	case <-w.process.Done():
		if w.broken = true; len(w.replies.read) > 0 {
			return <-w.replies.read, nil
		}
		return workerReply{}, cmp.Or(w.process.Wait(), errors.New("exit status 0"))
	}
}

func (w *worker) ask(ctx context.Context, a *attempt) (record.Value, error) {
	defer w.taps.attach(a)()
	// Killing the worker also ends a write that it never reads.
	defer context.AfterFunc(ctx, w.process.Kill)()
	reply, err := w.send(ctx, workerRequest{w.asked + 1, a.input, a.variables()})
	if reply.Busy {
		replied := time.Now()
		w.settle(ctx, a)
		a.spent -= time.Since(replied)
	}
	a.sample.Stderr = w.log.Take()
	switch {
	case err != nil:
		return "", withLastWords(fmt.Errorf("the worker ended: %w", err), a.sample.Stderr)
	case !reply.Error.IsNull():
		return "", errors.New(reply.Error.Text())
	}
	return reply.Output, nil
}

func (w *worker) send(ctx context.Context, request any) (workerReply, error) {
	w.asked++
	w.replies.expect(w.asked)
	_, _ = w.process.Stdin.Write([]byte(oneLine().Replace(string(record.ValueOf(request))) + "\n"))
	reply, err := w.await(ctx)
	if err == nil && reply.ID != 0 {
		w.awaitMark()
	}
	w.broken = w.broken || reply.ID == 0 || ctx.Err() != nil
	return reply, err
}

// settle keeps the sample open while work that it left running may still call, so that the next is not credited with it.
// Each wait in vain halves the next, since some apps leave an idle thread or timer behind after every sample.
func (w *worker) settle(ctx context.Context, a *attempt) {
	patience := quietTime >> w.pool.waitsInVain.Load()
	first := a.session.Progress()
	for last, since := first, time.Now(); time.Since(since) < patience; {
		if reply, _ := w.send(ctx, settleRequest{w.asked + 1, true}); !reply.Busy {
			return
		}
		if now := a.session.Progress(); now.Asking || now != last {
			last, since = now, time.Now()
		}
	}
	if a.session.Progress() == first {
		w.pool.waitsInVain.Add(1)
	}
}

func (w *worker) release(_ context.Context, a *attempt) { w.pool.release(w, a.spent) }

func (w *worker) stop() {
	_ = w.process.Stdin.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 50*time.Millisecond)
	defer cancel()
	_ = w.process.Await(ctx)
	w.taps.close()
}
