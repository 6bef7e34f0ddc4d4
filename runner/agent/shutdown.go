package agent

import (
	"context"
	"os"
	"slices"
	"sync/atomic"
	"time"
)

// shutdownWatch keeps the end of an allocation from being blamed on a workload.
// Slurm, like a machine that shuts down, signals the child and the agent in no
// fixed order, so an exit that may be of their making is held back until the
// agent's own signal has had time to arrive.
type shutdownWatch struct {
	// warned is when SIGCONT last came, in Unix nanoseconds. Slurm sends it to all just before SIGTERM.
	warned atomic.Int64
}

const shutdownDelay = time.Second

func watchShutdown() *shutdownWatch {
	w, continued := &shutdownWatch{}, make(chan os.Signal, 1)
	notifyContinued(continued)
	go func() {
		for range continued {
			w.warned.Store(time.Now().UnixNano())
		}
	}()
	return w
}

// hold returns ctx's error if the agent is stopped while it holds e back.
func (w *shutdownWatch) hold(ctx context.Context, e *Exit) error {
	if w == nil {
		return ctx.Err()
	}
	killed := slices.Contains([]string{"SIGTERM", "SIGKILL", "SIGHUP"}, e.Signal) || e.Code == 128+15 || e.Code == 128+9
	if killed || time.Since(time.Unix(0, w.warned.Load())) < shutdownDelay {
		select {
		case <-ctx.Done():
		case <-time.After(shutdownDelay):
		}
	}
	return ctx.Err()
}
