//go:build !linux

package agent

import (
	"os"
	"time"
)

// Only Linux has subreapers. Elsewhere a process group or a job object holds a child's descendants.

func adoptOrphans(string) {}

func killDescendants(func(pid int) bool) bool { return true }

func selfPath() string {
	path, _ := os.Executable() // an empty path fails at the start, with a message
	return path
}

// stampClock is a time before which no file written from now on is stamped.
func stampClock() time.Time { return time.Now().Add(-20 * time.Millisecond) }

func runsPrograms(string) bool { return true }

type kernelLog struct{}

func openKernelLog() kernelLog { return kernelLog{} }

func (kernelLog) gpuLines() []string { return nil }

func (kernelLog) close() {}
