package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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
	chosen := chosenWorkloads(s, opts.Workloads)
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
	if err := (&planner{Lab: lab, opts: &opts, obstacles: map[string]string{}}).plan(ctx); err != nil {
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

// Resume makes the attempts that an unfinished run still lacks. It returns as Run does.
func Resume(ctx context.Context, st *store.Store, run *result.Run, observer Observer) (*result.Run, error) {
	if !run.Finished.IsZero() {
		return nil, fmt.Errorf("run %s has finished; there is nothing to resume", result.ShortID(run.ID))
	}
	lab, err := OpenLab(ctx, st, run, observer)
	if err != nil {
		return nil, err
	}
	defer lab.Close()
	for _, then := range run.Targets {
		now := (&result.Plan{Targets: lab.Targets}).Target(then.ID)
		if now != nil && (now.Name != then.Name || now.Version != then.Version) {
			return nil, fmt.Errorf("%s was %s with driver %s and is now %s with %s, so one run cannot hold both: start a new one",
				then.ID, then.Name, then.Version, now.Name, now.Version)
		}
	}
	journal, err := st.Continue(run)
	if err != nil {
		return nil, err
	}
	matrix := newSchedule(lab, journal)
	for i, cell := range run.Cells {
		attempts, err := st.Attempts(run.ID, i)
		if err != nil {
			_ = journal.Close(time.Time{})
			return nil, err
		}
		if cell.Status == result.NotRun || len(attempts) > 0 || cell.Unreached {
			matrix.add(i, attempts)
		}
	}
	return run, matrix.complete(ctx)
}

// Again returns the options that run some cells of an earlier run once more.
// A local run's suite is read anew. An imported run's is the bundle's, without
// its drivers and hosts, and goes to this machine's targets: show the user Commands first.
// Of given it keeps all that does not choose cells; the repeats are the earlier run's unless it sets them.
func Again(earlier *result.Run, cells []result.Cell, given Options) (Options, error) {
	opts := given
	opts.Workloads, opts.Targets, opts.Variants, opts.Cells, opts.Origin = nil, nil, nil, nil, earlier.Origin
	if given.Repeat == 0 && !given.UntilFail {
		opts.Repeat, opts.UntilFail = earlier.Repeat, earlier.UntilFail
	}
	if given.Params == (result.Params{}) {
		opts.Params = earlier.Params
	}
	add := func(list *[]string, name string) {
		if !slices.Contains(*list, name) {
			*list = append(*list, name)
		}
	}
	for _, c := range cells {
		add(&opts.Workloads, c.Workload)
		add(&opts.Variants, c.Variant)
		if !earlier.Imported {
			add(&opts.Targets, c.Target)
			opts.Cells = append(opts.Cells, c.CellKey)
		}
	}
	var err error
	switch stored := earlier.Suite; {
	case earlier.Imported:
		stored.Drivers, stored.Hosts, opts.Origin = nil, nil, earlier.ID
		opts.Suite = &stored
	case earlier.Origin != "" || stored.Path == "":
		opts.Suite = &stored
	default:
		// Installs that were named on the command line are not in the file.
		if opts.Suite, err = suite.Load(stored.Path); err == nil {
			opts.Suite.Drivers = suite.MergeDrivers(opts.Suite.Drivers, stored.Drivers)
		}
	}
	return opts, err
}
