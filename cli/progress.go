package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/raydiff/raydiff/render/plain"
	"github.com/raydiff/raydiff/runner"
	"github.com/raydiff/raydiff/runner/result"
)

// How often a count of attempts is shown: in place on a terminal, or as a line of a log.
const (
	terminalPace = 50 * time.Millisecond
	logPace      = 10 * time.Second
)

// progress reports a run as it goes: on a terminal in one line that it
// rewrites, and elsewhere in a line for each cell.
type progress struct {
	w        io.Writer
	terminal bool

	mu    sync.Mutex
	count string
	doing string
	shown time.Time
}

func newProgress(w io.Writer) *progress {
	return &progress{w: w, terminal: isTerminal(w) && os.Getenv("TERM") != "dumb", shown: time.Now()}
}

func (p *progress) observer() runner.Observer {
	return runner.Observer{
		Status: func(host, text string) {
			p.locked(func() {
				if host == "" {
					p.doing = text
				} else {
					p.line(host + ": " + text)
				}
				p.redraw()
			})
		},
		Planned: func(run *result.Run) {
			p.locked(func() {
				p.line(fmt.Sprintf("run %s: %s on %s", result.ShortID(run.ID), counted(len(run.Cells), "cell"), counted(len(run.Targets), "target")))
			})
		},
		Started:  func(key result.CellKey) { p.locked(func() { p.show(key.String()) }) },
		Progress: func(step runner.Progress) { p.locked(func() { p.advance(step) }) },
	}
}

func (p *progress) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

func (p *progress) advance(step runner.Progress) {
	p.count = fmt.Sprintf("[%d/%d] ", step.Done, step.Total)
	switch {
	case step.Settled && (!p.terminal || !step.Cell.Status.Good()):
		p.line(fmt.Sprintf("%s%s: %s", p.count, step.Cell.Status, step.Cell.CellKey))
	case !p.terminal && time.Since(p.shown) > logPace:
		p.line(fmt.Sprintf("%sabout %v left", p.count, step.Left.Round(time.Second)))
	}
	if step.Left > 5*time.Second {
		p.count += fmt.Sprintf("about %v left; ", step.Left.Round(time.Second))
	}
	p.show(p.doing)
}

func (p *progress) show(doing string) {
	if changed := doing != p.doing; changed || time.Since(p.shown) > terminalPace {
		p.doing = doing
		p.redraw()
	}
}

func (p *progress) redraw() {
	if p.terminal {
		fmt.Fprint(p.w, "\r\x1b[K", plain.Clip(plain.Line(p.count+p.doing), widthOf(p.w)-1))
		p.shown = time.Now()
	}
}

func (p *progress) line(text string) {
	p.erase()
	fmt.Fprintln(p.w, plain.Line(text))
	p.shown = time.Now()
	p.redraw()
}

func (p *progress) erase() {
	if p.terminal {
		fmt.Fprint(p.w, "\r\x1b[K")
	}
}

func (p *progress) close() { p.locked(p.erase) }

// widthOf returns the columns of a terminal, or a width that suits a log.
func widthOf(w io.Writer) int {
	if f, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 20 {
			return width
		}
	}
	return 120
}
