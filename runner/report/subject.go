package report

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"github.com/raydiff/raydiff/render"
	"github.com/raydiff/raydiff/render/verdict"
	"github.com/raydiff/raydiff/runner/result"
)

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

// filesTarget stands for the target in the one cell of two plain files.
const filesTarget = "files"

// OfFiles compares two plain files, and returns them as a run of one cell.
func OfFiles(ctx context.Context, ref, got string, rule verdict.Rule) (Subject, error) {
	comparison, err := render.Compare(ctx, render.Source{Path: ref}, render.Source{Path: got}, rule)
	if err != nil {
		return Subject{}, err
	}
	files := looseFiles{}
	j := result.Judgement{From: ref, Rule: rule, Comparer: verdict.Version, Comparison: comparison}
	for _, f := range []struct {
		path string
		file *result.File
	}{{ref, &j.Reference}, {got, &j.Output}, {rule.Mask, &j.Mask}} {
		if f.path == "" {
			continue
		}
		if *f.file, err = files.add(f.path); err != nil {
			return Subject{}, err
		}
	}

	now := time.Now()
	attempt := result.Attempt{Number: 1, Reason: result.ForRun, Started: now, Status: result.Pass, Judgements: []result.Judgement{j}}
	cell := result.Cell{CellKey: result.CellKey{Workload: j.Output.Name, Target: filesTarget, Variant: result.DefaultVariant}, Attempts: 1}
	if !comparison.Verdict.Passes() {
		attempt.Status, attempt.Cause, cell.Failures = result.Fail, comparison.Findings[0].Message, 1
	}
	cell.Status, cell.Cause, cell.Outcomes = attempt.Status, attempt.Cause, []result.Outcome{{Count: 1, Example: attempt}}
	run := &result.Run{ID: uuid.NewString(), Started: now, Finished: now, Raydiff: result.Version(), Cells: []result.Cell{cell}}
	run.Suite.Name = j.Output.Name + " against " + j.Reference.Name
	return Subject{Run: run, Files: files}, nil
}

// looseFiles are the user's own files, where they lie.
type looseFiles map[result.Hash][]string

func (l looseFiles) add(path string) (result.File, error) {
	f, err := os.Open(path)
	if err != nil {
		return result.File{}, err
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return result.File{}, fmt.Errorf("%s is not a plain file, and a report reads it more than once", path)
	}
	sum := sha256.New()
	size, err := io.Copy(sum, f)
	file := result.File{Name: filepath.Base(path), Hash: result.Hash(hex.EncodeToString(sum.Sum(nil))), Size: size}
	l[file.Hash] = append(l[file.Hash], path)
	return file, err
}

func (l looseFiles) Path(h result.Hash) (string, error) {
	if len(l[h]) == 0 {
		return "", fs.ErrNotExist
	}
	return l[h][0], nil
}

// holds reports whether path is one of the files, under any name.
func (l looseFiles) holds(path string) bool {
	info, err := os.Stat(path)
	for _, paths := range l {
		for _, p := range paths {
			if own, ownErr := os.Stat(p); err == nil && ownErr == nil && os.SameFile(info, own) {
				return true
			}
		}
	}
	return false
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
