package stored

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

// Import checks a whole bundle, stores its runs, and returns the main one. It runs nothing, and
// changes no stored run. Importing a bundle twice, or where it came from, adds nothing.
func Import(ctx context.Context, st *store.Store, path string) (*result.Run, error) {
	b, err := bundle.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	if b.Before != nil {
		err = importRun(st, b.Before, nil, b)
	}
	if err == nil {
		err = importRun(st, b.Run, b.Explanations, b)
	}
	if err != nil {
		return nil, fmt.Errorf("importing %s: %w", path, err)
	}
	return st.Run(b.Run.ID)
}

// importRun gives a run another id if it was imported before with other contents:
// a second bundle often brings what the first one left out.
func importRun(st *store.Store, run *result.Run, explanations []result.Explanation, files result.Files) error {
	old, err := st.Run(run.ID)
	if err == nil && old.Imported {
		var same bool
		if same, err = holds(st, old, run, explanations); err == nil && !same {
			run.ID = uuid.NewSHA1(uuid.NameSpaceOID, encoded(run, explanations)).String()
			for i := range explanations {
				explanations[i].Run = run.ID
			}
			_, err = st.Run(run.ID)
		}
	}
	if errors.Is(err, store.ErrNoRun) {
		return st.Import(run, explanations, files)
	}
	return err
}

// holds reports whether a stored run has all that a bundle's has.
func holds(st *store.Store, old, run *result.Run, explanations []result.Explanation) (bool, error) {
	known, err := st.Explanations(old.ID)
	isNew := func(e result.Explanation) bool { return !bytes.Equal(encoded(known[e.CellKey]), encoded(e)) }
	return bytes.Equal(encoded(inUTC(*old)), encoded(inUTC(*run))) && !slices.ContainsFunc(explanations, isNew), err
}

func inUTC(run result.Run) result.Run {
	run.Started, run.Finished = run.Started.UTC(), run.Finished.UTC()
	return run
}

func encoded(records ...any) []byte {
	data, _ := json.Marshal(records) // they were read from JSON
	return data
}
