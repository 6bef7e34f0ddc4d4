package store

import (
	"database/sql"

	"github.com/raydiff/raydiff/runner/result"
)

// Keep remembers an attempt whose outputs depend only on what key names.
func (s *Store) Keep(key string, a *result.Attempt) error {
	return s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT OR REPLACE INTO kept VALUES (?, ?)`, key, asJSON{a})
		return err
	})
}

// Kept returns the attempt that was kept under key, or nil if there is none or its files are gone.
func (s *Store) Kept(key string) (*result.Attempt, error) {
	list, err := records[result.Attempt](s, `SELECT record FROM kept WHERE key = ?`, key)
	if len(list) == 0 {
		return nil, err
	}
	whole := true
	list[0].EachFile(func(f *result.File) { whole = whole && s.has(*f) })
	if !whole {
		return nil, nil
	}
	return &list[0], nil
}
