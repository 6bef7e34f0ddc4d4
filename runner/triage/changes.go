package triage

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/raydiff/raydiff/runner/result"
)

// Changes lists what differs between the circumstances of two cells: device,
// driver, machine, environment, the workload's own files, its references and rules.
func Changes(before, after *result.Run, beforeCell, afterCell result.CellKey) []result.Change {
	a, b := factsOf(before, beforeCell), factsOf(after, afterCell)
	var changes []result.Change
	seen := map[string]bool{}
	for _, what := range slices.Concat(a.order, b.order) {
		old, hadOld := a.values[what]
		now, hasNow := b.values[what]
		// A cell that crashed has no judgements, which is not a change of reference.
		comparable := hadOld && hasNow || !strings.HasPrefix(what, referenceOf) && !strings.HasPrefix(what, ruleOf)
		if old != now && comparable && !seen[what] {
			changes = append(changes, result.Change{What: what, Before: cmp.Or(old, "(none)"), After: cmp.Or(now, "(none)")})
		}
		seen[what] = true
	}
	return changes
}

const (
	referenceOf = "reference of "
	ruleOf      = "rule of "
)

type facts struct {
	order  []string
	values map[string]string
}

func (f *facts) add(what, value string) {
	f.order, f.values[what] = append(f.order, what), value
}

func (f *facts) addAll(values map[string]string) {
	start := len(f.order)
	for what, value := range values {
		f.add(what, value)
	}
	slices.Sort(f.order[start:])
}

func factsOf(run *result.Run, key result.CellKey) *facts {
	f := &facts{values: map[string]string{}}
	if t := run.Target(key.Target); t != nil {
		f.add("driver version", t.Version)
		f.add("driver", t.Driver)
		f.add("compiler", t.Compiler)
		f.add("API version", t.APIVersion)
		f.add("device", t.Name)
		f.add("architecture", t.Arch)
		if m := run.Machine(t.Host); m != nil {
			f.add("kernel", m.Kernel)
			f.add("operating system", m.OS)
			f.add("processor", m.CPU)
			f.addAll(m.Details)
			f.addAll(m.Env)
		}
		if v := run.Suite.Variant(key.Variant); v != nil {
			f.add("compiler options", shellquote.Join(v.Options[t.API]...))
			f.addAll(v.Env)
		}
	}
	if w := run.Suite.Workload(key.Workload); w != nil {
		f.addWorkload(run, w)
	}
	if c := run.Cell(key); c != nil && c.Shown() != nil {
		for _, j := range c.Shown().Judgements {
			rule, _ := json.Marshal(j.Rule) // it was read from JSON
			f.add(referenceOf+j.Output.Name, digest(j.Reference))
			f.add(ruleOf+j.Output.Name, string(rule))
		}
	}
	f.add("raydiff", run.Raydiff)
	return f
}

func (f *facts) addWorkload(run *result.Run, w *result.Workload) {
	f.add("command", shellquote.Join(w.Command...))
	f.add("build", shellquote.Join(w.Build...))
	f.addAll(w.Env)
	if p := w.Params; p != (result.Params{}) {
		f.add("size", fmt.Sprintf("%dx%d, %d samples, seed %d", p.Width, p.Height, p.Samples, p.Seed))
	}
	used := map[string]bool{}
	for _, name := range w.Sources {
		used[name] = true
	}
	for _, source := range run.Sources {
		if used[source.Name] {
			f.add("content of "+source.Name, digest(source))
		}
	}
}

func digest(f result.File) string { return string(f.Hash[:min(len(f.Hash), 12)]) }
