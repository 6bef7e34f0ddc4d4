package agent

import (
	"io"
	"sync/atomic"
	"time"
)

// nudger is a remote wire's input, which keeps TCP from stalling. Slurm cuts a stream
// into pieces of 1 KiB, and neither it nor ssh turns off Nagle's algorithm, so a piece
// waits until the one before has been acknowledged. The kernel delays that by 40 ms,
// unless it has data to send it with. So the end that waits for the other answers
// whatever it last got with a newline, which stands between frames.
type nudger struct {
	io.Reader
	wire *wire
	// on is set before the wire is shared, and midFrame only by its reader.
	on, midFrame bool
	// waiting is set while it is the other end's turn to send.
	waiting atomic.Bool
	// owed is set when something has come since this end last wrote.
	owed atomic.Bool
}

// note records whose turn it is after f.
func (n *nudger) note(f frame, sent bool) {
	if sent {
		n.owed.Store(false)
	}
	if f.Kind != kindBeat {
		n.waiting.Store(sent != (f.More || f.Kind == kindLog))
	}
}

func (n *nudger) Read(p []byte) (int, error) {
	if n.on && (n.midFrame || n.waiting.Load()) && n.owed.Load() {
		defer time.AfterFunc(time.Millisecond, n.nudge).Stop()
	}
	defer n.owed.Store(true)
	return n.Reader.Read(p)
}

func (n *nudger) nudge() {
	if !n.wire.mu.TryLock() {
		return // data is on its way already
	}
	defer n.wire.mu.Unlock()
	if n.owed.Swap(false) {
		_, _ = io.WriteString(n.wire.w, "\n") // the reader sees a closed link
	}
}
