package decode

import (
	"fmt"
	"math"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// Alloc returns size zero bytes from Go's heap. A large block is marked for
// huge pages: faulting a 4K frame in 4 KiB at a time costs as much as decoding it.
func Alloc(size int) []byte {
	data := make([]byte, size)
	if size >= 2*hugePage {
		skip := -uintptr(unsafe.Pointer(&data[0])) % hugePage
		_ = unix.Madvise(data[skip:], unix.MADV_HUGEPAGE) // only advice
	}
	return data
}

// addressSpace is how many bytes the process's limit leaves for images. It is
// taken before the first, because Go reuses what it has mapped and never unmaps it.
var addressSpace = sync.OnceValue(func() uint64 {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &limit) != nil || limit.Cur == unix.RLIM_INFINITY {
		return math.MaxUint64
	}
	var pages uint64
	if statm, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(statm), &pages) // without it, the whole limit counts
	}
	const spare = 48 << 20 // of the 64 MiB that Go maps for its heap at the start
	return spare + limit.Cur - min(pages*uint64(os.Getpagesize()), limit.Cur)
})
