package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/raydiff/raydiff/runner/result"
)

// Entry is a cell's new summary, with the attempt that led to it, if one did.
type Entry struct {
	Position int // in the run's Cells
	Cell     result.Cell
	Attempt  *result.Attempt
	// Saved, if set, is called once the entry is on disk, in the order of adding.
	Saved func()
}

// Journal adds to one run. Entries that arrive during a commit share the next one.
type Journal struct {
	store   *Store
	seq     int64
	run     *result.Run
	release func()
	queue   chan Entry
	done    chan struct{}

	mu  sync.Mutex
	err error
}

// Begin stores a run's plan and its cells as they stand, and opens it for entries.
func (s *Store) Begin(run *result.Run) (*Journal, error) {
	return s.journal(run, func() (seq int64, err error) {
		err = s.write(func(tx *sql.Tx) error {
			seq, err = insertRun(tx, run)
			return err
		})
		return seq, err
	})
}

// Continue opens a stored run for more entries.
func (s *Store) Continue(run *result.Run) (*Journal, error) {
	return s.journal(run, func() (int64, error) { return s.seqOf(run.ID) })
}

func (s *Store) journal(run *result.Run, locate func() (int64, error)) (*Journal, error) {
	release, err := s.claim(run.ID)
	if err != nil {
		return nil, err
	}
	seq, err := locate()
	if err != nil {
		release()
		return nil, err
	}
	j := &Journal{store: s, seq: seq, run: run, release: release, queue: make(chan Entry, 256), done: make(chan struct{})}
	go j.commitAll()
	return j, nil
}

// Add queues an entry. It returns the error of an earlier commit, after which nothing more is saved.
func (j *Journal) Add(e Entry) error {
	j.queue <- e
	return j.failure()
}

// Close saves what is queued. A time other than zero marks the run as finished then.
func (j *Journal) Close(finished time.Time) error {
	defer j.release()
	close(j.queue)
	<-j.done
	if err := j.failure(); err != nil {
		return err
	}
	return j.store.write(func(tx *sql.Tx) error { return insertEnding(tx, j.seq, finished) })
}

func (j *Journal) failure() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.err
}

func (j *Journal) commitAll() {
	defer close(j.done)
	for first := range j.queue {
		batch := []Entry{first}
		for range len(j.queue) {
			batch = append(batch, <-j.queue)
		}
		if j.failure() != nil {
			continue
		}
		if err := j.store.write(func(tx *sql.Tx) error { return j.insert(tx, batch) }); err != nil {
			j.mu.Lock()
			j.err = err
			j.mu.Unlock()
			continue
		}
		for _, e := range batch {
			if e.Saved != nil {
				e.Saved()
			}
		}
	}
}

func (j *Journal) insert(tx *sql.Tx, batch []Entry) error {
	latest := map[int]*result.Cell{}
	for i, e := range batch {
		latest[e.Position] = &batch[i].Cell
		if e.Attempt != nil {
			if err := insertAttempt(tx, j.seq, e.Position, *e.Attempt); err != nil {
				return err
			}
		}
	}
	for position, cell := range latest {
		if err := putCell(tx, j.seq, position, j.run, cell); err != nil {
			return err
		}
	}
	return nil
}

func insertRun(tx *sql.Tx, run *result.Run) (int64, error) {
	head := *run
	head.Cells, head.Finished = nil, time.Time{}
	summary := result.RunSummary{
		ID: run.ID, Started: run.Started, SuiteName: run.Suite.Name, SuitePath: run.Suite.Path,
		Imported: run.Imported, Rejudged: run.JudgedFrom != "",
	}
	var seq int64
	err := tx.QueryRow(`INSERT INTO runs (id, series, summary, record) VALUES (?, ?, ?, ?) RETURNING seq`,
		run.ID, SeriesOf(run), asJSON{summary}, asJSON{head}).Scan(&seq)
	if err != nil {
		return 0, err
	}
	for i := range run.Cells {
		if err := putCell(tx, seq, i, run, &run.Cells[i]); err != nil {
			return 0, err
		}
	}
	return seq, errors.Join(insertUses(tx, seq, head.EachFile), insertEnding(tx, seq, run.Finished))
}

func insertEnding(tx *sql.Tx, seq int64, finished time.Time) error {
	if finished.IsZero() {
		return nil
	}
	_, err := tx.Exec(`INSERT OR IGNORE INTO endings VALUES (?, ?)`, seq, asJSON{finished})
	return err
}

func putCell(tx *sql.Tx, seq int64, position int, run *result.Run, c *result.Cell) error {
	_, err := tx.Exec(`INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		seq, position, c.Workload, c.Target, c.Variant, c.Status, asJSON{run.Point(c)}, asJSON{c})
	if err != nil {
		return err
	}
	return insertUses(tx, seq, c.EachFile)
}

func insertAttempt(tx *sql.Tx, seq int64, position int, a result.Attempt) error {
	if err := insertUses(tx, seq, a.EachFile); err != nil {
		return err
	}
	judged := make([]result.Hash, len(a.Judgements))
	for i, judgement := range a.Judgements {
		record, err := json.Marshal(judgement)
		if err != nil {
			return err
		}
		judged[i] = hashOf(record)
		if _, err := tx.Exec(`INSERT OR IGNORE INTO judgements VALUES (?, ?, ?)`, seq, judged[i], string(record)); err != nil {
			return err
		}
	}
	a.Judgements = nil
	_, err := tx.Exec(`INSERT INTO attempts (run, position, record, judged) VALUES (?, ?, ?, ?)`, seq, position, asJSON{a}, asJSON{judged})
	return err
}

// insertUses notes the files that a run needs.
func insertUses(tx *sql.Tx, seq int64, eachFile func(func(*result.File))) error {
	var hashes []result.Hash
	eachFile(func(f *result.File) { hashes = append(hashes, f.Hash) })
	if len(hashes) == 0 {
		return nil
	}
	_, err := tx.Exec(`INSERT OR IGNORE INTO uses SELECT ?, value FROM json_each(?)`, seq, asJSON{hashes})
	return err
}
