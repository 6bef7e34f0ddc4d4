package report

import "github.com/raydiff/raydiff/runner/result"

// Subject is what a report is about. Only Run and Files are needed.
type Subject struct {
	Run *result.Run
	// Cells chooses among Run's; none means all. The others still show which drivers and variants pass.
	Cells []result.CellKey
	Files result.Files

	Histories    map[result.CellKey]*result.History
	Explanations map[result.CellKey]*result.Explanation
	// Mentioned are the other runs that Histories quote, whose hosts and secrets are private too.
	Mentioned []*result.Run

	// Before is an earlier run, and Contrast sets it beside Run.
	Before   *result.Run
	Contrast *result.Contrast
}

// judgements lists all of the subject's, in a fixed order.
func (s *Subject) judgements() (all []*result.Judgement) {
	add := func(list []result.Judgement) {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	for _, c := range s.Run.Cells {
		for _, o := range c.Outcomes {
			add(o.Example.Judgements)
		}
	}
	if s.Contrast != nil {
		for _, c := range s.Contrast.Cells {
			add(c.Outputs)
		}
	}
	return all
}
