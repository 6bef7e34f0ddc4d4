// Package matrix is the overview of a run: workloads down, targets across.
package matrix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/raydiff/raydiff/runner/result"
)

// Filter chooses and orders the cells that show.
type Filter struct {
	// Search holds words, all of which must be in a cell's names, status, cause or device.
	Search string
	// Status, if set, is the only one to show.
	Status        result.Status
	OnlyBad       bool
	FailuresFirst bool
}

// table is a run's cells, as a filter lays them out.
type table struct {
	targets []string
	rows    []row
	counts  map[result.Status]int // of all the run's cells
}

// row is one workload under one variant.
type row struct {
	workload, variant string
	cells             map[string]*result.Cell // by target
	alarm             int                     // its worst cell's place in result.Statuses
}

func (f Filter) chooses(run *result.Run, c *result.Cell) bool {
	if f.OnlyBad && c.Status.Good() || f.Status != "" && c.Status != f.Status {
		return false
	}
	words := strings.Fields(strings.ToLower(f.Search))
	if len(words) == 0 {
		return true
	}
	text := []string{c.Workload, c.Target, c.Variant, string(c.Status), c.Cause}
	if t := run.Target(c.Target); t != nil {
		text = append(text, t.Name, t.Driver, t.Version)
	}
	all := strings.ToLower(strings.Join(text, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) })
}

func layOut(run *result.Run, f Filter) table {
	t := table{counts: map[result.Status]int{}}
	rows, targets := map[[2]string]int{}, map[string]bool{}
	for i := range run.Cells {
		c := &run.Cells[i]
		if t.counts[c.Status]++; !f.chooses(run, c) {
			continue
		}
		at, ok := rows[[2]string{c.Workload, c.Variant}]
		if !ok {
			at, rows[[2]string{c.Workload, c.Variant}] = len(t.rows), len(t.rows)
			t.rows = append(t.rows, row{c.Workload, c.Variant, map[string]*result.Cell{}, len(result.Statuses)})
		}
		r := &t.rows[at]
		if r.cells[c.Target] = c; !c.Status.Good() {
			r.alarm = min(r.alarm, slices.Index(result.Statuses, c.Status))
		}
		if !targets[c.Target] {
			targets[c.Target], t.targets = true, append(t.targets, c.Target)
		}
	}
	planned := func(id string) uint { // a target that is missing comes last
		return uint(slices.IndexFunc(run.Targets, func(t result.Target) bool { return t.ID == id }))
	}
	slices.SortStableFunc(t.targets, func(a, b string) int { return cmp.Compare(planned(a), planned(b)) })
	if f.FailuresFirst {
		slices.SortStableFunc(t.rows, func(a, b row) int { return a.alarm - b.alarm })
	}
	return t
}

// at returns the cell in a place, counted along the rows, or nil.
func (t *table) at(place int) *result.Cell {
	return t.rows[place/len(t.targets)].cells[t.targets[place%len(t.targets)]]
}

// place is -1 for a cell that does not show.
func (t *table) place(key result.CellKey) int {
	r := slices.IndexFunc(t.rows, func(r row) bool { return r.workload == key.Workload && r.variant == key.Variant })
	if r < 0 || t.rows[r].cells[key.Target] == nil {
		return -1
	}
	return r*len(t.targets) + slices.Index(t.targets, key.Target)
}

// neighbour returns the nearest cell in a direction, or nil. From no cell it is the first.
func (t *table) neighbour(key result.CellKey, right, down int) *result.Cell {
	from := t.place(key)
	if from < 0 {
		return t.next(key, 1, func(*result.Cell) bool { return true })
	}
	width := len(t.targets)
	for x, y := from%width+right, from/width+down; x >= 0 && x < width && y >= 0 && y < len(t.rows); x, y = x+right, y+down {
		if c := t.at(y*width + x); c != nil {
			return c
		}
	}
	return nil
}

// next returns the following cell that is wanted, or with a step of -1 the one before, going round. It may be nil.
func (t *table) next(key result.CellKey, step int, wanted func(*result.Cell) bool) *result.Cell {
	places, place := len(t.rows)*len(t.targets), max(t.place(key), min(0, -step))
	for range places {
		place = (place + step + places) % places
		if c := t.at(place); c != nil && wanted(c) {
			return c
		}
	}
	return nil
}
