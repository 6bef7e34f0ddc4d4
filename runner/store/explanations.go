package store

import (
	"database/sql"

	"github.com/raydiff/raydiff/runner/result"
)

// AddExplanation stores an explanation with the run that it explains.
func (s *Store) AddExplanation(e *result.Explanation) error {
	seq, err := s.seqOf(e.Run)
	if err != nil {
		return err
	}
	return s.write(func(tx *sql.Tx) error { return insertExplanation(tx, seq, e) })
}

func insertExplanation(tx *sql.Tx, seq int64, e *result.Explanation) error {
	if _, err := tx.Exec(`INSERT INTO explanations (run, record) VALUES (?, ?)`, seq, asJSON{e}); err != nil {
		return err
	}
	return insertUses(tx, seq, e.EachFile)
}

// Explanations returns the latest explanation of each of a run's cells that has one.
func (s *Store) Explanations(runID string) (map[result.CellKey]*result.Explanation, error) {
	list, err := records[result.Explanation](s,
		`SELECT record FROM explanations WHERE run = (SELECT seq FROM runs WHERE id = ?) ORDER BY id`, runID)
	latest := map[result.CellKey]*result.Explanation{}
	for i := range list {
		latest[list[i].CellKey] = &list[i]
	}
	return latest, err
}
