package store

import (
	"database/sql"

	"github.com/raydiff/raydiff/runner/result"
)

// AddApproval stores an approval and gives it its ID.
func (s *Store) AddApproval(a *result.Approval) error {
	return s.write(func(tx *sql.Tx) error {
		return tx.QueryRow(`INSERT INTO approvals (record) VALUES (?) RETURNING id`, asJSON{a}).Scan(&a.ID)
	})
}

// Approvals returns the approvals that have not been undone, the latest first.
func (s *Store) Approvals() ([]result.Approval, error) {
	return collect(s, func(rows *sql.Rows, a *result.Approval) error { return rows.Scan(asJSON{a}, &a.ID) },
		`SELECT record, id FROM approvals ORDER BY id DESC`)
}

// RemoveApproval forgets an approval that has been undone.
func (s *Store) RemoveApproval(id int64) error {
	return s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM approvals WHERE id = ?`, id)
		return err
	})
}
