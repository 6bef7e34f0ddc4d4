// Package triage answers the questions that follow a failure: since when, what
// changed, and what makes it come and go. It drives the runner.
package triage

import (
	"fmt"
	"slices"

	"github.com/raydiff/raydiff/runner"
	"github.com/raydiff/raydiff/runner/result"
	"github.com/raydiff/raydiff/runner/store"
)

// lookBack is the number of runs in which the last good one is sought.
const lookBack = 5000

// History returns a cell's last limit points up to a run, and the runs between which it went bad.
func History(st *store.Store, run *result.Run, key result.CellKey, limit int) (*result.History, error) {
	series := store.SeriesOf(run)
	points, err := st.Points(series, key, run.ID, limit)
	h := &result.History{CellKey: key, Points: slices.Clone(points)}
	slices.Reverse(h.Points)
	if h.LastGood, h.FirstBad = streak(points); err == nil && h.FirstBad != nil && h.LastGood == nil && len(points) == limit {
		points, err = st.Points(series, key, run.ID, max(limit, lookBack))
		h.LastGood, h.FirstBad = streak(points)
	}
	if err != nil || h.LastGood == nil {
		return h, err
	}
	good, err := st.Run(h.LastGood.Run)
	if err != nil {
		return nil, err
	}
	bad, err := st.Run(h.FirstBad.Run)
	if err != nil {
		return nil, err
	}
	h.Changes = Changes(good, bad, key, key)
	if rate := bad.Cell(key).Rate(); h.LastGood.Attempts < attemptsToRuleOut(rate) {
		h.Warning = fmt.Sprintf("The failure is intermittent, so the last good run may have missed it: it had %d of the %d attempts that would rule it out.",
			h.LastGood.Attempts, attemptsToRuleOut(rate))
	}
	return h, nil
}

// Histories returns the history of each cell that a filter chooses among all that the run's suite has had.
func Histories(st *store.Store, run *result.Run, filter runner.Filter, limit int) ([]*result.History, error) {
	keys, err := st.Keys(store.SeriesOf(run))
	if err != nil {
		return nil, err
	}
	var histories []*result.History
	for _, key := range keys {
		if !filter.Chooses(key) {
			continue
		}
		h, err := History(st, run, key, limit)
		if err != nil {
			return nil, err
		}
		if len(h.Points) > 0 {
			histories = append(histories, h)
		}
	}
	if len(histories) == 0 {
		return nil, fmt.Errorf("no cell of the suite %s matches", run.Suite.Name)
	}
	return histories, nil
}

// streak frames the bad points at the head of a list that starts with the
// latest. Runs in which the cell could not start say nothing of a later failure.
func streak(points []result.Point) (lastGood, firstBad *result.Point) {
	for i, p := range points {
		switch {
		case p.Status == result.Error && points[0].Status != result.Error:
		case p.Failures > 0 || p.Status == result.Error:
			firstBad = &points[i]
		case firstBad == nil:
			return nil, nil
		case p.Status == result.Pass || p.Status == result.UnexpectedPass:
			return &points[i], firstBad
		}
	}
	return nil, firstBad
}
