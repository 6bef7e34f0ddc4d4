package runner

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/raydiff/raydiff/runner/result"
	"github.com/raydiff/raydiff/runner/store"
	"github.com/raydiff/raydiff/runner/suite"
)

// Run plans a matrix, runs it and stores it. Once the plan is stored it returns
// the run even with an error: when ctx ends, that is ctx's, and what finished is kept.
func Run(ctx context.Context, st *store.Store, opts Options) (*result.Run, error) {
	s, err := suite.WithSettings(cmp.Or(opts.Suite, suite.Builtin()), st.Dir())
	if err != nil {
		return nil, err
	}
	s.Drivers = suite.MergeDrivers(s.Drivers, opts.formerDrivers)
	asked := newAsked(opts.Cells)
	chosen := asked.workloads(chosenWorkloads(s, opts.Workloads))
	if err := opts.check(s, chosen); err != nil {
		return nil, err
	}
	s.Workloads = chosen
	run := newRun(result.Plan{Suite: *s, Repeat: opts.Repeat, UntilFail: opts.UntilFail, Params: opts.Params, Reason: opts.Reason, Origin: opts.Origin})
	if opts.UntilFail {
		run.Repeat = cmp.Or(run.Repeat, UntilFailLimit)
	}
	if !opts.NoRetry {
		run.Retries = Retries
	}
	if opts.Origin != "" {
		origin, err := st.Run(opts.Origin)
		if err != nil {
			return nil, err
		}
		run.Sources = origin.Sources
	}

	lab, err := openLab(ctx, st, run, neededHosts(s, opts.Targets), neededAPIs(chosen, opts.Targets), opts.Observer)
	if err != nil {
		return nil, err
	}
	defer lab.Close()
	if err := (&planner{Lab: lab, opts: &opts, asked: asked, obstacles: map[string]string{}}).plan(ctx); err != nil {
		return nil, err
	}
	journal, err := st.Begin(run)
	if err != nil {
		return nil, err
	}
	matrix := newSchedule(lab, journal)
	for i, cell := range run.Cells {
		if cell.Status == result.NotRun {
			matrix.add(i, nil)
		}
	}
	return run, matrix.complete(ctx)
}

func newRun(plan result.Plan) *result.Run {
	return &result.Run{ID: uuid.NewString(), Started: time.Now(), Raydiff: result.Version(), Plan: plan, Cells: []result.Cell{}}
}
