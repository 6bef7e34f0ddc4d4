//go:build unix

package agent

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// process is a warden's child, at the head of a process group.
type process struct {
	pid   int
	ended chan struct{}
	// code and signal are set when ended closes.
	code   int
	signal string
}

func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// polled returns a pipe as a file that Go waits on without a thread of its own.
func polled(f *os.File) *os.File {
	fd := f.Fd()
	_ = syscall.SetNonblock(int(fd), true) // without it the file works as before
	return os.NewFile(fd, f.Name())
}

func notifyContinued(c chan<- os.Signal) { signal.Notify(c, syscall.SIGCONT) }

func startProcess(cmd *exec.Cmd) (*process, error) {
	cmd.SysProcAttr = childAttributes(syscall.SIGKILL)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{pid: cmd.Process.Pid, ended: make(chan struct{}), code: -1}
	_ = cmd.Process.Release()
	go p.reap()
	return p, nil
}

// reap waits for the child, and meanwhile for the orphans that come to the warden.
func (p *process) reap() {
	defer close(p.ended)
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case pid == p.pid && status.Signaled():
			p.signal = cmp.Or(unix.SignalName(status.Signal()), status.Signal().String())
			return
		case pid == p.pid:
			p.code = status.ExitStatus()
			return
		case err != nil && !errors.Is(err, syscall.EINTR):
			return
		}
	}
}

func (p *process) terminate() { _ = syscall.Kill(-p.pid, syscall.SIGTERM) }

// killAll reports whether the child and all its descendants are gone.
func (p *process) killAll() bool {
	_ = syscall.Kill(-p.pid, syscall.SIGKILL)
	select {
	case <-p.ended:
		return killDescendants(nil)
	default:
	}
	_ = syscall.Kill(p.pid, syscall.SIGKILL) // it may have left its group
	gone := killDescendants(nil)
	select {
	case <-p.ended:
		return gone
	case <-time.After(termGrace):
		return false
	}
}
