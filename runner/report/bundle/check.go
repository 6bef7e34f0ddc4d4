package bundle

import (
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/raydiff/raydiff/runner/result"
)

// check holds the records to what the store, the window and a rerun take for granted.
func (m *Manifest) check() error {
	if m.Run == nil {
		return errors.New("it has no run")
	}
	sizes := map[result.Hash]int64{}
	for _, f := range m.Files {
		if err := checkFile(f); err != nil {
			return err
		}
		sizes[f.Hash] = f.Size
	}
	for _, run := range m.Runs() {
		if err := checkRun(run); err != nil {
			return err
		}
	}
	for _, e := range m.Explanations {
		if e.Run != m.Run.ID || m.Run.Cell(e.CellKey) == nil {
			return fmt.Errorf("the explanation of %q belongs to no cell of its run", e.CellKey)
		}
	}
	var first error
	m.EachFile(func(f *result.File) {
		err := checkFile(*f)
		if size, ok := sizes[f.Hash]; err == nil && (!ok || size != f.Size) {
			err = fmt.Errorf("the records need %q, which is not among its files", f.Name)
		}
		if first == nil {
			first = err
		}
	})
	return first
}

func checkFile(f result.File) error {
	switch {
	case f.Name != "" && !IsLocal(f.Name):
		return fmt.Errorf("the path %q leaves the bundle's folder", f.Name)
	case !f.Hash.Valid():
		return fmt.Errorf("%q has no valid hash", f.Name)
	}
	return nil
}

func checkRun(run *result.Run) error {
	if id, err := uuid.Parse(run.ID); err != nil || id.String() != run.ID {
		return fmt.Errorf("the run's id %.60q is not a UUID", run.ID)
	}
	seen := map[result.CellKey]bool{}
	for _, c := range run.Cells {
		switch {
		case seen[c.CellKey]:
			return fmt.Errorf("the cell %q is there twice", c.CellKey)
		case !slices.Contains(result.Statuses, c.Status):
			return fmt.Errorf("the cell %q has the unknown status %.40q", c.CellKey, c.Status)
		case c.Failures < 0 || c.Failures > c.Attempts:
			return fmt.Errorf("the cell %q has %d failures in %d attempts", c.CellKey, c.Failures, c.Attempts)
		}
		seen[c.CellKey] = true
	}
	return nil
}
