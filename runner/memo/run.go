package memo

import "github.com/raydiff/raydiff/runner/result"

// Run is a run that no longer changes, with its lists indexed for those who look up many cells.
type Run struct {
	*result.Run
	CellAt     map[result.CellKey]*result.Cell
	WorkloadAt map[string]*result.Workload
	SourceAt   map[string]*result.File
}

// IndexRun indexes a run.
func IndexRun(run *result.Run) *Run {
	return &Run{
		Run:        run,
		CellAt:     Index(run.Cells, func(c *result.Cell) result.CellKey { return c.CellKey }),
		WorkloadAt: Workloads(&run.Suite),
		SourceAt:   Index(run.Sources, func(f *result.File) string { return f.Name }),
	}
}

// Workloads indexes a suite's workloads by name.
func Workloads(s *result.Suite) map[string]*result.Workload {
	return Index(s.Workloads, func(w *result.Workload) string { return w.Name })
}

// CellsByWorkload groups a run's cells.
func CellsByWorkload(run *result.Run) map[string][]*result.Cell {
	groups := map[string][]*result.Cell{}
	for i, c := range run.Cells {
		groups[c.Workload] = append(groups[c.Workload], &run.Cells[i])
	}
	return groups
}
