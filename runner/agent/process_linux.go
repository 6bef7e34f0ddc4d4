package agent

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of any descendant that loses its
// own, so that none gets away. It also takes a name that `killall raydiff` spares,
// which leaves it alive to clean up.
func adoptOrphans(name string) {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // without it there is still the process group
	_ = os.WriteFile("/proc/self/comm", []byte(name), 0)
}

// childAttributes put a child in a group of its own, and have it sent orphaned if this process dies.
func childAttributes(orphaned syscall.Signal) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: orphaned}
}

// selfPath leads to the running binary, even after a new build has replaced its file.
func selfPath() string {
	path, _ := os.Executable()
	want, err := os.Stat(runningBinary)
	if got, _ := os.Stat(path); err != nil || os.SameFile(want, got) {
		return path
	}
	return runningBinary
}

// killDescendants kills and reaps every process below this one, but for the
// children that spare picks and those below them. It reports whether all are gone.
func killDescendants(spare func(pid int) bool) bool {
	deadline := time.Now().Add(killPatience)
	for pause := 200 * time.Microsecond; ; pause = min(2*pause, 50*time.Millisecond) {
		if spare == nil && childless() {
			return true
		}
		doomed := descendants(spare)
		if spare != nil && len(doomed) == 0 {
			return true
		}
		for _, pid := range doomed {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
		for _, pid := range doomed {
			_, _ = syscall.Wait4(pid, nil, syscall.WNOHANG, nil)
		}
	}
}

// childless is the usual case, and costs one system call.
func childless() bool {
	_, err := syscall.Wait4(-1, nil, syscall.WNOHANG|syscall.WALL, nil)
	return errors.Is(err, syscall.ECHILD)
}

// descendants lists parents before their children.
func descendants(spare func(pid int) bool) []int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, e := range entries {
		pid, err := strconv.Atoi(e.Name())
		if err != nil || spare != nil && spare(pid) {
			continue
		}
		// The file reads "pid (name) state parent …", and the name may hold anything.
		stat, _ := os.ReadFile("/proc/" + e.Name() + "/stat")
		if fields := bytes.SplitN(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" "), 4); len(fields) == 4 {
			parent, _ := strconv.Atoi(string(fields[2]))
			children[parent] = append(children[parent], pid)
		}
	}
	found := []int{os.Getpid()}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
		delete(children, found[i])
	}
	return found[1:]
}
