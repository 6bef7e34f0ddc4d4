package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/raydiff/raydiff/runner/report/bundle"
	"github.com/raydiff/raydiff/runner/report/redact"
	"github.com/raydiff/raydiff/runner/result"
)

// manifest returns a copy of the records that go into a bundle: the chosen cells, and what they need to run again.
func (r *Report) manifest() bundle.Manifest {
	m := bundle.Manifest{Run: r.part(r.subject.Run)}
	if before := r.subject.Before; before != nil && before.ID != r.subject.Run.ID {
		if m.Before = r.part(before); len(m.Before.Cells) == 0 {
			m.Before = nil
		}
	}
	for _, e := range r.entries {
		if e.explanation != nil {
			x := *e.explanation
			x.Run = m.Run.ID
			m.Explanations = append(m.Explanations, x)
		}
	}
	m = redact.Record(nil, m)
	m.EachFile(func(f *result.File) {
		if !bundle.IsLocal(f.Name) { // a reference may lie anywhere
			f.Name = strings.TrimLeft(path.Base(strings.NewReplacer(`\`, "/", ":", "_", "\x00", "_").Replace(f.Name)), "./")
		}
	})
	return m
}

// partID gives a part of a run an id of its own, so that a store can hold several parts, and the whole.
func (r *Report) partID(run *result.Run) string {
	if r.whole() {
		return run.ID
	}
	name := fmt.Appendf(nil, "%q", run.ID)
	for _, e := range r.entries {
		name = fmt.Appendf(name, "%q%q%q", e.Workload, e.Target, e.Variant)
	}
	return uuid.NewSHA1(uuid.NameSpaceOID, name).String()
}

// part returns a run with only the chosen cells, their workloads, and those workloads' sources.
func (r *Report) part(run *result.Run) *result.Run {
	if r.whole() {
		return run
	}
	cells, workloads, sources := map[result.CellKey]bool{}, map[string]bool{}, map[string]bool{}
	for _, e := range r.entries {
		cells[e.CellKey], workloads[e.Workload] = true, true
	}
	part := *run
	part.ID = r.partID(run)
	part.Cells = keep(run.Cells, func(c result.Cell) bool { return cells[c.CellKey] })
	part.Suite.Workloads = keep(run.Suite.Workloads, func(w result.Workload) bool { return workloads[w.Name] })
	for _, w := range part.Suite.Workloads {
		for _, name := range w.Sources {
			sources[name] = true
		}
	}
	part.Sources = keep(run.Sources, func(f result.File) bool { return sources[f.Name] })
	part.Warnings = append(slices.Clone(run.Warnings), fmt.Sprintf("these are %d of the %d cells of run %s", len(part.Cells), len(run.Cells), result.ShortID(run.ID)))
	return &part
}

func keep[T any](list []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(v T) bool { return !wanted(v) })
}

// packed is one mention of a file in a manifest, and the folder where a person would look for it.
type packed struct {
	*result.File
	role, folder string
	cell         string // that it belongs to, if one
}

const (
	// roleLog is that of the only files that can be changed throughout and still serve.
	roleLog = "log"
	// roleKernel is that of a source whose comments no compiler sees.
	roleKernel = "kernel"
)

const suiteFolder = "suite"

// packedFiles lists every mention, those of the cells that matter most first.
func packedFiles(m *bundle.Manifest) (files []packed) {
	cell := ""
	add := func(f *result.File, role string, folder ...string) {
		if f.Hash != "" {
			files = append(files, packed{f, role, strings.Join(folder, "/"), cell})
		}
	}
	attempt := func(a *result.Attempt, top, folder string) {
		folder = top + folder
		for i := range a.Judgements {
			j := &a.Judgements[i]
			add(&j.Output, "output", folder, "result")
			if j.From == j.Reference.Name { // it lies beside the suite, which then runs where it is unpacked
				add(&j.Reference, "reference", top+suiteFolder)
			} else {
				add(&j.Reference, "reference", folder, "reference")
			}
			add(&j.Mask, "mask", folder, "mask")
		}
		for i := range a.Outputs {
			add(&a.Outputs[i], "output", folder, "result")
		}
		for i := range a.Code {
			add(&a.Code[i], "compiled code", folder, "code")
		}
		add(&a.Stdout, roleLog, folder, "logs")
		add(&a.Stderr, roleLog, folder, "logs")
	}
	for _, run := range slices.Backward(m.Runs()) {
		top := when(run != m.Run, "before/")
		cell = ""
		for i, source := range run.Sources {
			isKernel := slices.ContainsFunc(run.Suite.Workloads, func(w result.Workload) bool { return w.Kernel == source.Name })
			add(&run.Sources[i], cmp.Or(when(isKernel, roleKernel), "source"), top+suiteFolder)
		}
		for _, good := range []bool{false, true} {
			for _, c := range keep(run.Cells, func(c result.Cell) bool { return c.Status.Good() == good }) {
				cell = when(c.Target != filesTarget, c.String())
				for i := range c.Outcomes {
					attempt(&c.Outcomes[i].Example, top, cellFolder(c.CellKey)+when(i > 0, fmt.Sprint("/outcome-", i+1)))
				}
				for i := range c.Variations {
					add(&c.Variations[i].Map, "map", top+cellFolder(c.CellKey), "variation")
				}
			}
		}
	}
	for _, x := range m.Explanations {
		cell = "an experiment with " + x.String()
		for i := range x.Experiments {
			attempt(&x.Experiments[i].Example, "", fmt.Sprint(cellFolder(x.CellKey), "/experiment-", i+1))
		}
	}
	return files
}

// exactFiles are those that go in as they were, or not at all.
func (r *Report) exactFiles(m *bundle.Manifest) []packed {
	return keep(packedFiles(m), func(f packed) bool { return f.role != roleLog && r.mendedKernel(f) == nil })
}

func cellFolder(key result.CellKey) string { return "cells/" + cellName(key) }

func cellName(key result.CellKey) string {
	return strings.ReplaceAll(join("_", key.Workload, key.Target, when(key.Variant != result.DefaultVariant, key.Variant)), "/", "-")
}
