package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/raydiff/raydiff/runner/report/bundle"
	"github.com/raydiff/raydiff/runner/result"
	"github.com/raydiff/raydiff/runner/store"
)

// Import brings a bundle's runs into the store, and returns the one that it is about. It runs nothing.
func Import(ctx context.Context, st *store.Store, path string) (*result.Run, error) {
	b, err := bundle.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	for _, run := range b.Runs() {
		explanations := slices.DeleteFunc(slices.Clone(b.Explanations), func(e result.Explanation) bool { return e.Run != run.ID })
		present, err := findFreeID(st, run)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for i := range explanations {
			explanations[i].Run = run.ID
		}
		if !present {
			if err := st.Import(run, explanations, b); err != nil {
				return nil, err
			}
		}
	}
	return b.Run, nil
}

// findFreeID reports whether a run has been imported before. If its id is taken
// by the original, or by another part of it, it gets one derived from its content.
func findFreeID(st *store.Store, run *result.Run) (present bool, err error) {
	for {
		id, err := uuid.Parse(run.ID)
		if err != nil {
			return false, fmt.Errorf("the run's id %q is not a UUID", run.ID)
		}
		run.ID = id.String()
		stored, err := st.Run(run.ID)
		if errors.Is(err, store.ErrNoRun) {
			return false, nil
		}
		ours, errOurs := json.Marshal(stored)
		theirs, errTheirs := json.Marshal(run)
		if err := errors.Join(err, errOurs, errTheirs); err != nil || bytes.Equal(ours, theirs) {
			return err == nil, err
		}
		run.ID = uuid.NewSHA1(id, theirs).String()
	}
}
