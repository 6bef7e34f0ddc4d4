package agent

import (
	"context"
	"slices"
	"sync"
)

// wardens is the pool of wardens, which grows to the number of jobs that run at once.
type wardens struct {
	session string
	mu      sync.Mutex
	all     []*link
	idle    []*link
	closed  bool
}

func (p *wardens) take() (*link, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, context.Canceled
	}
	for len(p.idle) > 0 {
		w := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		select {
		case <-w.exited:
		default:
			return w, nil
		}
	}
	w, err := startLink(selfCommand(roleWarden, p.session), nil)
	if err == nil {
		p.all = append(p.all, w)
	}
	return w, err
}

func (p *wardens) giveBack(w *link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}

// bury kills the processes that a dead warden left to the agent.
func (p *wardens) bury(dead *link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.all = slices.DeleteFunc(p.all, func(w *link) bool { return w == dead })
	killDescendants(func(pid int) bool {
		return slices.ContainsFunc(p.all, func(w *link) bool { return w.cmd.Process.Pid == pid })
	})
}

func (p *wardens) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	var closing sync.WaitGroup
	for _, w := range p.all {
		closing.Go(w.close)
	}
	closing.Wait()
	killDescendants(nil)
}
