package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/ansi"

	"holdfast/internal/record"
)

const (
	barEvery  = 100 * time.Millisecond
	lineEvery = 5 * time.Second
	barWidth  = 24
	clearLine = "\r\x1b[K"
)

// progress draws a bar on a terminal, and prints a plain line now and then anywhere else. Quick work shows nothing.
type progress struct {
	out                      io.Writer
	done, failed, unmeasured atomic.Int64
	stop                     chan struct{}
	drawing                  sync.WaitGroup
}

func newProgress(out io.Writer) *progress { return &progress{out: out} }

func (p *progress) Start(doing string, total int) {
	p.done.Store(0)
	p.failed.Store(0)
	p.unmeasured.Store(0)
	p.stop = make(chan struct{})
	width, bar := terminalWidth(p.out)
	every := lineEvery
	if bar = bar && os.Getenv("CI") == ""; bar {
		every = barEvery
	}
	p.drawing.Go(func() {
		started, ticker := time.Now(), time.NewTicker(every)
		defer ticker.Stop()
		for {
			select {
			case <-p.stop:
				if bar {
					_, _ = io.WriteString(p.out, clearLine)
				}
				return
			case <-ticker.C:
			}
			if line := p.line(doing, int64(total), time.Since(started), bar); bar {
				_, _ = io.WriteString(p.out, clearLine+ansi.Truncate(line, width-1, ""))
			} else {
				_, _ = fmt.Fprintln(p.out, line)
			}
		}
	})
}

func (p *progress) line(doing string, total int64, elapsed time.Duration, bar bool) string {
	done := min(p.done.Load(), total)
	if bar {
		filled := int(barWidth * done / max(1, total))
		doing += " " + strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled)
	}
	line := fmt.Sprintf("%s %d of %d", doing, done, total)
	if failed := p.failed.Load(); failed > 0 {
		line += fmt.Sprintf(", %d failed", failed)
	}
	if unmeasured := p.unmeasured.Load(); unmeasured > 0 {
		line += fmt.Sprintf(", %d unmeasured", unmeasured)
	}
	if done > 0 && done < total {
		line += fmt.Sprintf(", about %s left", max(time.Second, (elapsed/time.Duration(done)*time.Duration(total-done)).Round(time.Second)))
	}
	return line
}

func (p *progress) Step(status record.Status) {
	p.done.Add(1)
	switch status {
	case record.Fail:
		p.failed.Add(1)
	case record.Unmeasured:
		p.unmeasured.Add(1)
	}
}

func (p *progress) Stop() {
	close(p.stop)
	p.drawing.Wait()
}
