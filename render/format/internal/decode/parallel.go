package decode

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Parallel calls do for each index below count, on up to workers goroutines that
// each have an S of their own. It returns the error of the lowest index that failed.
func Parallel[S any](count, workers int, do func(scratch *S, index int) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		failedAt = count
		failure  error
	)
	work := func() {
		scratch := new(S)
		for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
			if err := do(scratch, i); err != nil {
				next.Store(int64(count))
				mu.Lock()
				if i < failedAt {
					failedAt, failure = i, err
				}
				mu.Unlock()
				return
			}
		}
	}
	var group sync.WaitGroup
	for range min(count, workers, runtime.GOMAXPROCS(0)) - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
	return failure
}

// WorkersFor is how many goroutines size bytes of pixels are worth. The upper bound limits their scratch memory.
func WorkersFor(size int) int { return min(1+size>>20, 16) }

// Resize sets the length of a scratch buffer, whose contents may be anything, and returns it.
func Resize[T any](buffer *[]T, size int) []T {
	if cap(*buffer) < size {
		*buffer = make([]T, size, size+size/8)
	}
	*buffer = (*buffer)[:size]
	return *buffer
}
