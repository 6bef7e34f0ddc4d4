package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/raydiff/raydiff/render/glob"
	"github.com/raydiff/raydiff/runner/result"
	"github.com/raydiff/raydiff/runner/store"
	"github.com/raydiff/raydiff/runner/tally"
	"github.com/raydiff/raydiff/runner/workload"
)

// planner fills a run with its workloads, targets and cells.
type planner struct {
	*Lab
	opts *Options
	// obstacles are why some workloads cannot run at all, by their names.
	obstacles map[string]string
}

// check refuses, before anything is started, options that cannot be met.
func (o *Options) check(s *result.Suite, chosen []result.Workload) error {
	switch {
	case o.Repeat < 0 || o.Repeat > MaxRepeat:
		return fmt.Errorf("the number of repeats must be from 1 to %d", MaxRepeat)
	case o.Shards != 0 && (o.Shard < 1 || o.Shard > o.Shards):
		return fmt.Errorf("there is no shard %d of %d: they count from 1", o.Shard, o.Shards)
	case len(s.Workloads) == 0:
		return fmt.Errorf("%s has no workloads", s.Path)
	}
	for _, pattern := range o.Workloads {
		if len(chosenWorkloads(s, []string{pattern})) == 0 {
			return noWorkload(s, pattern)
		}
	}
	for i := range chosen {
		w := &chosen[i]
		for _, name := range variantsOf(w, o.Variants) {
			if s.Variant(name) == nil {
				return fmt.Errorf("there is no variant %q; there are %s", name, listOf(s.Variants, func(v result.Variant) string { return v.Name }))
			}
		}
		if len(w.Command) > 0 {
			continue
		}
		p, own := o.Params, w.Params
		w.Params = result.Params{
			Width: cmp.Or(p.Width, own.Width), Height: cmp.Or(p.Height, own.Height),
			Samples: cmp.Or(p.Samples, own.Samples), Seed: cmp.Or(p.Seed, own.Seed),
		}
		w.Params = workload.Params(*w)
		if err := workload.CheckParams(*w); err != nil {
			return fmt.Errorf("%s: %w", w.Name, err)
		}
	}
	return nil
}

func (p *planner) plan(ctx context.Context) error {
	run := p.run
	run.Machines, run.Absences = p.Machines, p.Absences
	run.Targets = slices.DeleteFunc(slices.Clone(p.Targets), func(t result.Target) bool {
		if len(p.opts.Targets) == 0 {
			return !Usual(&t)
		}
		return !slices.ContainsFunc(p.opts.Targets, func(pattern string) bool { return chooses(pattern, &t) })
	})
	if err := p.prepareWorkloads(ctx); err != nil {
		return err
	}
	for i := range run.Suite.Workloads {
		p.addCells(&run.Suite.Workloads[i])
		if len(run.Cells) > MaxCells {
			return fmt.Errorf("the matrix is over the limit of %d cells: choose fewer workloads, targets or variants", MaxCells)
		}
	}
	if len(run.Cells) == 0 {
		return errors.New("nothing to run: none of the chosen workloads runs on the API of a chosen target")
	}
	p.narrow()
	if len(run.Cells) == 0 && p.opts.Shards == 0 {
		return errors.New("nothing to run: those cells are no longer in the matrix")
	}
	return p.noteVanished()
}

// prepareWorkloads stores the workloads' sources and expands GoogleTest binaries.
func (p *planner) prepareWorkloads(ctx context.Context) error {
	var all []result.Workload
	paths := map[string]string{}
	for _, w := range p.run.Suite.Workloads {
		err := p.storeSources(&w, paths)
		if errors.As(err, &missingSource{}) {
			p.obstacles[w.Name] = err.Error()
		} else if err != nil {
			return err
		}
		parts := []result.Workload{w}
		if w.GoogleTest && err == nil && p.run.Origin == "" {
			if parts, err = p.expandGoogleTest(ctx, &w); err != nil {
				return err
			}
		}
		for _, part := range parts {
			if patterns := p.opts.Workloads; len(patterns) == 0 || glob.Any(patterns, w.Name) || glob.Any(patterns, part.Name) || part.Name == w.Name {
				all = append(all, part)
			}
		}
	}
	if len(all) == 0 {
		return fmt.Errorf("no test matches %q", p.opts.Workloads)
	}
	p.run.Suite.Workloads = all
	return nil
}

func (p *planner) targetsOf(w *result.Workload) []result.Target {
	return slices.DeleteFunc(slices.Clone(p.run.Targets), func(t result.Target) bool { return !slices.Contains(APIsOf(w), t.API) })
}

func (p *planner) addCells(w *result.Workload) {
	variants := variantsOf(w, p.opts.Variants)
	for _, t := range p.targetsOf(w) {
		for _, name := range variants {
			cell := result.Cell{CellKey: result.CellKey{Workload: w.Name, Target: t.ID, Variant: name}, Status: result.NotRun}
			_, expressible := optionsFor(w, t.API, p.variant(name))
			switch skip := tally.New(&p.run.Plan, cell.CellKey).Skipped(); {
			case skip != nil:
				cell.Status, cell.Cause, cell.Known = result.Skip, skip.Reason, skip
			case !expressible:
				cell.Status, cell.Cause = result.Skip, cannotExpress(t.API, p.variant(name))
			case p.obstacles[w.Name] != "":
				cell.Status, cell.Cause = result.Error, p.obstacles[w.Name]
			}
			p.run.Cells = append(p.run.Cells, cell)
		}
	}
	for _, missing := range p.missingTargets(w) {
		cell := result.Cell{
			CellKey: result.CellKey{Workload: w.Name, Target: missing, Variant: variants[0]}, Status: result.Error, Cause: p.whyMissing(missing),
		}
		if host, _ := splitTarget(missing); w.Optional && len(p.opts.Targets) == 0 && host == "" {
			cell.Status = result.Skip
		}
		p.run.Cells = append(p.run.Cells, cell)
	}
}

// missingTargets returns, as globs, what a workload should run on and cannot:
// targets that were asked for, hosts that do not answer, and APIs that have no target.
func (p *planner) missingTargets(w *result.Workload) []string {
	var missing []string
	for _, pattern := range p.opts.Targets {
		if !slices.ContainsFunc(p.run.Targets, func(t result.Target) bool { return chooses(pattern, &t) }) {
			missing = append(missing, pattern)
		}
	}
	onlyHere := slices.Equal(w.APIs, []result.API{result.CPU})
	for _, a := range p.Absences {
		asked := func(pattern string) bool { return reaches(pattern, a.Host+":") && !slices.Contains(missing, pattern) }
		if a.Host != "" && p.run.Machine(a.Host) == nil && (len(p.opts.Targets) == 0 && !onlyHere || slices.ContainsFunc(p.opts.Targets, asked)) {
			missing = append(missing, a.Host+":*")
		}
	}
	if len(p.opts.Targets) > 0 {
		return missing
	}
	targets := p.targetsOf(w)
	if len(w.APIs) == 0 || w.Builtin != "" && w.Optional {
		if len(targets) == 0 {
			missing = append(missing, string(APIsOf(w)[0])+"/*")
		}
		return missing
	}
	for _, api := range w.APIs {
		if !slices.ContainsFunc(targets, func(t result.Target) bool { return t.API == api }) {
			missing = append(missing, string(api)+"/*")
		}
	}
	return missing
}

// narrow keeps the cells that were asked for, and only what they need of the plan.
func (p *planner) narrow() {
	run := p.run
	asked, workloads, targets := map[result.CellKey]bool{}, map[string]bool{}, map[string]bool{}
	for _, key := range p.opts.Cells {
		asked[key] = true
	}
	n := -1
	run.Cells = slices.DeleteFunc(run.Cells, func(c result.Cell) bool {
		if len(asked) > 0 && !asked[c.CellKey] && run.Target(c.Target) != nil {
			return true
		}
		if n++; p.opts.Shards > 0 && n%p.opts.Shards != p.opts.Shard-1 {
			return true
		}
		workloads[c.Workload], targets[c.Target] = true, true
		return false
	})
	run.Suite.Workloads = slices.DeleteFunc(run.Suite.Workloads, func(w result.Workload) bool { return !workloads[w.Name] })
	run.Targets = slices.DeleteFunc(run.Targets, func(t result.Target) bool { return !targets[t.ID] })
}

// noteVanished warns of the targets that the suite's last run had, and that were looked for in vain.
func (p *planner) noteVanished() error {
	last, err := p.store.Latest(store.SeriesOf(p.run))
	if errors.Is(err, store.ErrNoRun) || p.run.Reason == result.ForBisect {
		return nil
	}
	if err != nil || last.Imported {
		return err
	}
	now := result.Plan{Targets: p.Targets, Machines: p.Machines}
	for _, t := range last.Targets {
		if now.Target(t.ID) == nil && now.Machine(t.Host) != nil && slices.Contains(p.fleet.apis, t.API) {
			p.run.Warnings = append(p.run.Warnings, fmt.Sprintf("%s (%s) was in run %s and has vanished: %s",
				t.ID, t.Name, result.ShortID(last.ID), p.whyMissing(t.ID)))
		}
	}
	return nil
}
