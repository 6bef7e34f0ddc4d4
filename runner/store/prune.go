package store

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/raydiff/raydiff/runner/result"
)

// Retention says which runs stay: the latest Runs of each series, every run
// started after Since if that is set, whatever those take references from, and
// the last good run of each cell that is failing.
type Retention struct {
	Runs  int
	Since time.Time
}

// Pruned is what Prune removed, or would remove.
type Pruned struct {
	Runs  []string `json:"runs"`
	Files int      `json:"files"`
	Bytes int64    `json:"bytes"`
}

// WorkDir is a folder for what can be made again from the store. Prune empties it.
func (s *Store) WorkDir() string { return filepath.Join(s.dir, "work") }

// Prune removes the runs that keep does not cover, and the files that neither
// a kept run nor an approval needs. With dry set it only counts.
func (s *Store) Prune(keep Retention, dry bool) (Pruned, error) {
	l, err := s.exclude("files", errors.New("another raydiff is adding to the store: prune when it has finished"))
	if err != nil {
		return Pruned{}, err
	}
	defer l.Close()

	ids, err := s.expired(keep)
	if err != nil {
		return Pruned{}, err
	}
	needed, err := s.neededWithout(ids)
	if err != nil {
		return Pruned{}, err
	}
	if !dry {
		if err := s.removeRuns(ids); err != nil {
			return Pruned{}, err
		}
	}
	pruned := Pruned{Runs: ids}
	for _, dir := range []string{filepath.Join(s.dir, filesDir), filepath.Join(s.dir, incomingDir), s.WorkDir()} {
		if err := pruned.sweep(dir, needed, dry); err != nil {
			return pruned, s.explain(err)
		}
	}
	if dry {
		return pruned, nil
	}
	_, err = s.db.Exec(`VACUUM`)
	return pruned, s.explain(errors.Join(err, os.RemoveAll(s.WorkDir())))
}

// lastGoodRuns finds, for each cell that was not good when it last ran, the run in which it last was.
const lastGoodRuns = `SELECT DISTINCT id FROM runs JOIN (
	SELECT max(run) AS latest, max(run) FILTER (WHERE status IN ` + passing + `) AS good
	FROM cells JOIN runs ON seq = run WHERE series != '` + string(bisections) + `' GROUP BY series, workload, target, variant
) ON seq = good WHERE good < latest`

func (s *Store) expired(keep Retention) ([]string, error) {
	type aged struct {
		run  result.Run
		rank int
	}
	runs, err := collect(s, func(rows *sql.Rows, a *aged) error { return rows.Scan(asJSON{&a.run}, &a.rank) },
		`SELECT record, row_number() OVER (PARTITION BY series ORDER BY seq DESC) FROM runs ORDER BY seq DESC`)
	if err != nil {
		return nil, err
	}
	lastGood, err := values[string](s, lastGoodRuns)
	ids := []string{}
	sources := map[string]bool{} // short ids; a run comes after those that it draws on
	for _, id := range lastGood {
		sources[result.ShortID(id)] = true
	}
	for _, a := range runs {
		recent := !keep.Since.IsZero() && a.run.Started.After(keep.Since)
		if a.rank > keep.Runs && !recent && !sources[result.ShortID(a.run.ID)] {
			ids = append(ids, a.run.ID)
			continue
		}
		for _, id := range drawnOn(&a.run) {
			sources[result.ShortID(id)] = true
		}
	}
	return ids, err
}

// drawnOn lists the runs that would be needed to run this one again.
func drawnOn(run *result.Run) []string {
	ids := []string{run.Origin}
	for _, w := range run.Suite.Workloads {
		for _, o := range w.Outputs {
			ids = append(ids, o.Run)
			for _, ref := range o.ByTarget {
				ids = append(ids, ref.Run)
			}
		}
	}
	return slices.Compact(ids)
}

func (s *Store) neededWithout(ids []string) (map[result.Hash]bool, error) {
	hashes, err := values[result.Hash](s, `SELECT DISTINCT hash FROM uses JOIN runs ON seq = run
		WHERE id NOT IN (SELECT value FROM json_each(?))`, asJSON{ids})
	if err != nil {
		return nil, err
	}
	approvals, err := s.Approvals()
	needed := map[result.Hash]bool{}
	for _, h := range hashes {
		needed[h] = true
	}
	for _, a := range approvals {
		for _, f := range a.Files {
			needed[f.Old.Hash] = true
		}
	}
	return needed, err
}

func (s *Store) removeRuns(ids []string) error {
	return s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM runs WHERE id IN (SELECT value FROM json_each(?))`, asJSON{ids})
		return err
	})
}

func (p *Pruned) sweep(dir string, needed map[result.Hash]bool, dry bool) error {
	return filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || d.IsDir() || needed[result.Hash(filepath.Base(filepath.Dir(path))+d.Name())] {
			return err
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		p.Files++
		p.Bytes += info.Size()
		if dry {
			return nil
		}
		return os.Remove(path)
	})
}
