package runner

import (
	"slices"

	"github.com/raydiff/raydiff/render/glob"
	"github.com/raydiff/raydiff/runner/result"
)

// Filter chooses among the cells of a stored run, as Options do among a suite's.
type Filter struct {
	Workloads, Targets, Variants []string
}

// Empty reports whether the filter chooses every cell.
func (f Filter) Empty() bool { return len(f.Workloads)+len(f.Targets)+len(f.Variants) == 0 }

// Cells returns those that the filter chooses.
func (f Filter) Cells(run *result.Run) []result.Cell {
	return slices.DeleteFunc(slices.Clone(run.Cells), func(c result.Cell) bool {
		onTarget := func(pattern string) bool { return covers(pattern, c.Target) }
		return len(f.Workloads) > 0 && !slices.ContainsFunc(f.Workloads, func(pattern string) bool { return covers(pattern, c.Workload) }) ||
			len(f.Targets) > 0 && !slices.ContainsFunc(f.Targets, onTarget) ||
			len(f.Variants) > 0 && !glob.Any(f.Variants, c.Variant)
	})
}
