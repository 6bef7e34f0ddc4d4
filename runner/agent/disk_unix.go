//go:build unix

package agent

import (
	"context"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

func writable(dir string) bool { return unix.Access(dir, unix.W_OK) == nil }

func ownedByUser(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}

// diskFull reports whether a child's writes under dir may have failed for want of space.
func diskFull(dir string) bool {
	var s unix.Statfs_t
	if unix.Statfs(dir, &s) != nil || s.Blocks == 0 {
		return false
	}
	// Root may use a file system's reserve, all but the few megabytes that it keeps for itself.
	block := uint64(s.Bsize)
	return s.Bavail*block < 64<<10 && (os.Geteuid() != 0 || s.Bfree*block < 32<<20)
}

// lockFolder takes the lock on dir itself, and so leaves no file in it. On a file system without locks it takes none.
func lockFolder(ctx context.Context, dir string) (unlock func(), err error) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	_, _ = lock.TryLockContext(ctx, 5*time.Millisecond)
	if ctx.Err() != nil {
		_ = lock.Close()
		return nil, ctx.Err()
	}
	return func() { _ = lock.Close() }, nil
}
