package agent

import (
	"time"

	"golang.org/x/sys/unix"
)

// stampClock is a time before which no file written from now on is stamped.
func stampClock() time.Time {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now) // every Linux since 2.6.32 has it
	return time.Unix(now.Unix())
}

func runsPrograms(dir string) bool {
	var s unix.Statfs_t
	return unix.Statfs(dir, &s) != nil || s.Flags&unix.ST_NOEXEC == 0
}
