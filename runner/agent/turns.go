package agent

import (
	"context"
	"sync"
)

// turns is a lock for each key, which a waiter can give up on.
type turns struct{ keys sync.Map }

func (t *turns) take(ctx context.Context, key string) (release func(), err error) {
	v, _ := t.keys.LoadOrStore(key, make(chan struct{}, 1))
	turn := v.(chan struct{})
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
