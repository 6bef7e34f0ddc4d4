package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/raydiff/raydiff/runner/judge"
	"github.com/raydiff/raydiff/runner/result"
	"github.com/raydiff/raydiff/runner/store"
	"github.com/raydiff/raydiff/runner/suite"
	"github.com/raydiff/raydiff/runner/tally"
)

// Rejudge judges a stored run's outputs under its suite's present rules,
// references and known failures. Nothing is executed, and the result is a new run.
func Rejudge(ctx context.Context, st *store.Store, earlier *result.Run) (*result.Run, error) {
	if earlier.Imported || earlier.Origin != "" {
		return nil, fmt.Errorf("run %s has a bundle's suite, which is not a file here", result.ShortID(earlier.ID))
	}
	run := newRun(earlier.Plan)
	run.JudgedFrom, run.Cells = cmp.Or(earlier.JudgedFrom, earlier.ID), slices.Clone(earlier.Cells)
	if err := takePresentRules(st, &run.Suite); err != nil {
		return nil, err
	}
	release, err := st.Hold()
	if err != nil {
		return nil, err
	}
	defer release()
	dir, err := suiteDir(st, run)
	if err != nil {
		return nil, err
	}
	j, err := judge.New(st, run, dir, func(_ context.Context, w *result.Workload, target string) (result.Attempt, error) {
		return storedBaseline(earlier, w.Name, target), nil
	})
	if err != nil {
		return nil, err
	}
	for i := range run.Cells {
		if run.Cells[i].Shown() != nil {
			run.Cells[i] = result.Cell{CellKey: run.Cells[i].CellKey, Status: result.NotRun}
		}
	}
	journal, err := st.Begin(run)
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(run.Cells) && err == nil; i++ {
		err = rejudgeCell(ctx, st, j, journal, earlier, run, i)
	}
	if err == nil {
		run.Finished = time.Now()
	}
	return run, cmp.Or(journal.Close(run.Finished), err)
}

// takePresentRules replaces a stored suite's outputs and expectations with those that its file has now.
func takePresentRules(st *store.Store, stored *result.Suite) error {
	now, err := suite.Load(stored.Path)
	if err == nil {
		now, err = suite.WithSettings(now, st.Dir())
	}
	if err != nil {
		return err
	}
	stored.Text, stored.Expectations, stored.Workloads = now.Text, now.Expectations, slices.Clone(stored.Workloads)
	for i := range stored.Workloads {
		w := &stored.Workloads[i]
		at := slices.IndexFunc(now.Workloads, func(n result.Workload) bool {
			return n.Name == w.Name || n.GoogleTest && strings.HasPrefix(w.Name, n.Name+"/")
		})
		if at >= 0 {
			w.Outputs = now.Workloads[at].Outputs
		}
	}
	return nil
}

// storedBaseline returns the outputs of a target that a run had: as references, or as a cell.
func storedBaseline(run *result.Run, workload, target string) result.Attempt {
	var a result.Attempt
	for _, c := range run.Cells {
		if c.Workload != workload || c.Shown() == nil {
			continue
		}
		for _, j := range c.Shown().Judgements {
			switch ref := j.Reference; {
			case j.From != target || ref.Hash == "" || slices.Contains(a.Outputs, ref):
			case ref.Name == result.Stdout:
				a.Stdout = ref
			case ref.Name == result.Stderr:
				a.Stderr = ref
			default:
				a.Outputs = append(a.Outputs, ref)
			}
		}
	}
	if len(a.Outputs) > 0 || a.Stdout.Hash != "" || a.Stderr.Hash != "" {
		return a
	}
	if c := run.Cell(result.CellKey{Workload: workload, Target: target, Variant: result.DefaultVariant}); c != nil && c.Shown() != nil {
		return *c.Shown()
	}
	breakWith(&a, result.Error, "it was not part of the run")
	return a
}

func rejudgeCell(ctx context.Context, st *store.Store, j *judge.Judge, journal *store.Journal, earlier, run *result.Run, position int) error {
	attempts, err := st.Attempts(earlier.ID, position)
	if err != nil || len(attempts) == 0 {
		return err
	}
	old, cell := earlier.Cells[position], &run.Cells[position]
	outputs := OutputsOf(run.Suite.Workload(old.Workload), run.Target(old.Target), *run.Suite.Variant(old.Variant))
	count := tally.New(&run.Plan, old.CellKey)
	for _, a := range attempts {
		if err := j.Attempt(ctx, old.CellKey, outputs, &a); err != nil {
			return err
		}
		count.Add(a)
		*cell = count.Cell()
		cell.Variations = old.Variations
		if err := journal.Add(store.Entry{Position: position, Cell: *cell, Attempt: &a}); err != nil {
			return err
		}
	}
	return nil
}
