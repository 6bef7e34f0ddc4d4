package runner

import (
	"context"
	"fmt"
	"time"

	"github.com/raydiff/raydiff/runner/agent"
	"github.com/raydiff/raydiff/runner/result"
)

// buildTimeout is the least time limit of a workload's build.
const buildTimeout = time.Hour

// build is the state of one place that builds put their products in.
type build struct {
	turn turn
	made string // identifies the last build
	// failure is that build's record, if it failed.
	failure *result.Attempt
}

// build brings the workload's program up to date for the variant, and gives
// command its {build}. A failure breaks the attempt. Where all variants build
// into one place, nothing else is built there until release is called.
func (e *execution) build(ctx context.Context, command *agent.Job) (release func(), err error) {
	w := e.trial.Workload
	job := e.commandJob(w.Build)
	job.Timeout = max(w.Timeout, buildTimeout)
	if w.Dir == "" && e.station.conn.Local() {
		job.Dir = e.dir
	}
	job.Build = fmt.Sprintf("%q %q %q", job.Argv, job.Env, job.Dir)
	command.Build = job.Build

	place, shared := job.Build, !mentions(append([]string{w.Dir}, w.Command...), "{build}")
	if shared {
		place = fmt.Sprintf("%q %q", w.Build, job.Dir)
		if mentions(w.Command, "{variant}") {
			place += e.trial.Variant.Name
		}
	}
	b, _ := e.station.builds.Get(place, func() (*build, error) { return &build{turn: make(turn, 1)}, nil })
	if err := b.turn.take(ctx); err != nil {
		return nil, err
	}
	if b.made != job.Build {
		err = e.runBuild(ctx, b, job)
	}
	if f := b.failure; err == nil && f != nil {
		a := &e.attempt
		a.Command, a.ExitCode, a.Stdout, a.Stderr, a.Fault = job.Argv, f.ExitCode, f.Stdout, f.Stderr, f.Fault
		breakWith(a, result.Error, "the build failed: "+f.Cause)
	}
	if err != nil || !shared {
		b.turn.release()
		return func() {}, err
	}
	return b.turn.release, nil
}

func (e *execution) runBuild(ctx context.Context, b *build, job agent.Job) error {
	b.made, b.failure = "", nil
	builder := e.aside()
	exit, err := builder.launch(ctx, job)
	if err != nil {
		return err
	}
	if !exit.OK() {
		if b.failure = &builder.attempt; b.failure.Broken == "" {
			breakWith(b.failure, result.Fail, fmt.Sprintf("exit status %d", exit.Code))
		}
	}
	b.made = job.Build
	return builder.nameFault()
}
