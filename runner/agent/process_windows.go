package agent

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// process is a warden's child, in a job object that ends with the warden.
type process struct {
	job   windows.Handle
	ended chan struct{}
	// code and signal are set when ended closes.
	code   int
	signal string
}

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

func childAttributes(syscall.Signal) *syscall.SysProcAttr { return detached() }

func polled(f *os.File) *os.File { return f }

func notifyContinued(chan<- os.Signal) {}

func startProcess(cmd *exec.Cmd) (*process, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, windows.CloseHandle(job))
	}
	// This fails only for a child that has already ended.
	_ = cmd.Process.WithHandle(func(h uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(h)) })
	p := &process{job: job, ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		_ = cmd.Wait()
		p.code = cmd.ProcessState.ExitCode()
	}()
	return p, nil
}

func (p *process) terminate() { _ = windows.TerminateJobObject(p.job, 1) }

// killAll reports whether the child is gone.
func (p *process) killAll() bool {
	_ = windows.CloseHandle(p.job)
	select {
	case <-p.ended:
		return true
	case <-time.After(killPatience):
		return false
	}
}
