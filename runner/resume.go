package runner

import (
	"context"
	"fmt"
	"time"

	"github.com/raydiff/raydiff/runner/result"
	"github.com/raydiff/raydiff/runner/store"
)

// Resume makes the attempts that an unfinished run still lacks. It returns as Run does.
func Resume(ctx context.Context, st *store.Store, run *result.Run, observer Observer) (*result.Run, error) {
	switch {
	case !run.Finished.IsZero():
		return nil, fmt.Errorf("run %s has finished; there is nothing to resume", result.ShortID(run.ID))
	case run.JudgedFrom != "":
		return nil, fmt.Errorf("run %s executed nothing: it judged run %s again, which can be done anew", result.ShortID(run.ID), result.ShortID(run.JudgedFrom))
	}
	lab, err := OpenLab(ctx, st, run, observer)
	if err != nil {
		return nil, err
	}
	defer lab.Close()
	if err := lab.checkUnchanged(); err != nil {
		return nil, err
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

// checkUnchanged refuses to mix, in one run, two versions of a driver, a kernel or an input.
func (l *Lab) checkUnchanged() error {
	const advice = "so one run cannot hold both: start a new one"
	for _, then := range l.run.Targets {
		if now := l.Target(then.ID); now != nil && (now.Name != then.Name || now.Version != then.Version) {
			return fmt.Errorf("%s was %s with driver %s and is now %s with %s, %s", then.ID, then.Name, then.Version, now.Name, now.Version, advice)
		}
	}
	changed, err := l.ChangedSource(l.run.Suite.Workloads...)
	if changed != "" {
		return fmt.Errorf("%s is not what it was when run %s began, %s", changed, result.ShortID(l.run.ID), advice)
	}
	return err
}
