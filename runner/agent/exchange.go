package agent

import (
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/raydiff/raydiff/runner/result"
)

// A remote connection is given up after this many beats without a frame.
const (
	beatInterval = 5 * time.Second
	missedBeats  = 12
)

// switchboard hands each frame that arrives on a wire to its job's exchange.
type switchboard struct {
	wire *wire
	// quiet counts the beats sent since the last frame arrived.
	quiet atomic.Int32
	mu    sync.Mutex
	open  map[uint64]*exchange
}

func newSwitchboard(w *wire) *switchboard {
	return &switchboard{wire: w, open: map[uint64]*exchange{}}
}

// exchange is the frames of one job, as either end sees them.
type exchange struct {
	board  *switchboard
	id     uint64
	inbox  chan frame
	closed chan struct{}
	cancel context.CancelFunc // set by the agent's end
}

func (s *switchboard) begin(id uint64) *exchange {
	x := &exchange{board: s, id: id, inbox: make(chan frame, 4), closed: make(chan struct{})}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[id] = x
	return x
}

func (s *switchboard) find(id uint64) *exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open[id]
}

// drain waits a moment for the open exchanges to end.
func (s *switchboard) drain() {
	s.mu.Lock()
	open := slices.Collect(maps.Values(s.open))
	s.mu.Unlock()
	ctx, stop := context.WithTimeout(context.Background(), time.Second)
	defer stop()
	for _, x := range open {
		select {
		case <-x.closed:
		case <-ctx.Done():
		}
	}
}

// deliver waits for the job to take f, which keeps memory flat under a fast sender.
func (s *switchboard) deliver(f frame) {
	if x := s.find(f.ID); x != nil {
		select {
		case x.inbox <- f:
		case <-x.closed:
		}
	}
}

// listen calls handle with each frame until the wire fails.
func (s *switchboard) listen(handle func(frame)) error {
	for {
		f, err := s.wire.receive()
		if err != nil {
			return err
		}
		s.quiet.Store(math.MinInt32) // a slow disk at this end is not the other's silence
		handle(f)
		s.quiet.Store(0)
	}
}

var errSilent = errors.New("no answer for a minute")

// beat returns errSilent when the other end has gone quiet, or nil when ctx ends.
// It counts ticks and not time, so that being suspended is not taken for silence.
func (s *switchboard) beat(ctx context.Context) error {
	tick := time.NewTicker(beatInterval)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-tick.C:
		}
		if s.quiet.Add(1) > missedBeats {
			return errSilent
		}
		go s.wire.send(frame{Kind: kindBeat}) //nolint:errcheck // It blocks on a dead link, and listen sees a closed one.
	}
}

func (x *exchange) end() {
	x.board.mu.Lock()
	defer x.board.mu.Unlock()
	delete(x.board.open, x.id)
	close(x.closed)
}

func (x *exchange) send(ctx context.Context, f frame) error {
	f.ID = x.id
	return x.board.wire.sendWithin(ctx, f)
}

func (x *exchange) receive(ctx context.Context) (frame, error) {
	select {
	case f := <-x.inbox:
		return f, nil
	case <-ctx.Done():
		return frame{}, ctx.Err()
	}
}

// peerError is what the other end reported or did wrong.
type peerError string

func (e peerError) Error() string { return string(e) }

func unexpected(f frame) error {
	if f.Kind == kindFailed {
		return peerError(f.Text)
	}
	return peerError("an unexpected message arrived: " + string(f.Kind))
}

// upload sends exactly size bytes of src. more says whether another file follows.
func (x *exchange) upload(ctx context.Context, src source, size int64, more bool) error {
	r, err := src.open()
	if err != nil {
		return err
	}
	defer r.Close()
	buf := make([]byte, min(size, chunkSize))
	for size > 0 && ctx.Err() == nil {
		part := buf[:min(size, chunkSize)]
		if _, err := io.ReadFull(r, part); err != nil {
			return err
		}
		if err := x.send(ctx, frame{Kind: kindData, Data: part, More: more || size > chunkSize}); err != nil {
			return peerError(err.Error())
		}
		size -= int64(len(part))
	}
	return ctx.Err()
}

// download reads what the other end uploads, one file after another.
type download struct {
	ctx  context.Context
	from *exchange
	rest []byte
}

func (d *download) Read(p []byte) (int, error) {
	for len(d.rest) == 0 {
		f, err := d.from.receive(d.ctx)
		if err != nil {
			return 0, err
		}
		if f.Kind != kindData {
			return 0, unexpected(f)
		}
		d.rest = f.Data
	}
	n := copy(p, d.rest)
	d.rest = d.rest[n:]
	return n, nil
}

// splitInline divides files, by index, into the small ones that ride in the exit
// frame and so cost no round trip, and those that are sent only when wanted.
func splitInline(files []result.File) (inline, offered []int) {
	room := int64(chunkSize)
	for i, f := range files {
		if f.Size <= min(room, 32<<10) {
			inline = append(inline, i)
			room -= f.Size
		} else {
			offered = append(offered, i)
		}
	}
	return inline, offered
}
