package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/raydiff/raydiff/render/testenv"
	"github.com/raydiff/raydiff/runner/child"
	"github.com/raydiff/raydiff/runner/gpu/double"
	"github.com/raydiff/raydiff/runner/result"
	"github.com/raydiff/raydiff/runner/store"
	"github.com/raydiff/raydiff/runner/suite"
)

func TestMain(m *testing.M) {
	child.ExitIfChild()
	os.Exit(m.Run())
}

func newStore(t *testing.T) *store.Store {
	t.Helper()
	st, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	return st
}

// shellSuite has a workload for each "name: script".
func shellSuite(t *testing.T, api result.API, workloads ...string) *result.Suite {
	t.Helper()
	var text strings.Builder
	for _, w := range workloads {
		name, script, _ := strings.Cut(w, ": ")
		fmt.Fprintf(&text, "[[workload]]\nname = %q\napi = %q\ncommand = ['sh', '-c', %q]\n", name, api, script)
	}
	s, err := suite.Parse(filepath.Join(t.TempDir(), "suite.toml"), text.String())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func mustRun(t *testing.T, st *store.Store, opts Options) *result.Run {
	t.Helper()
	run, err := Run(t.Context(), st, opts)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func statuses(run *result.Run) string {
	var all []string
	for _, c := range run.Cells {
		all = append(all, fmt.Sprintf("%s %s", c.CellKey, c.Status))
	}
	return strings.Join(all, "; ")
}

func TestAnInterruptedRunIsKeptAndResumed(t *testing.T) {
	st := newStore(t)
	s := shellSuite(t, result.CPU, "quick: echo >> {suite}/quick", "held: test -e {suite}/go || sleep 600")
	ctx, interrupt := context.WithCancel(t.Context())
	run, err := Run(ctx, st, Options{Suite: s, Repeat: 3, Observer: Observer{Progress: func(p Progress) {
		if p.Settled {
			interrupt()
		}
	}}})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("error = %v", err)
	}
	stored, err := st.Run(run.ID)
	if want := "quick on cpu pass; held on cpu not-run"; err != nil || statuses(stored) != want || !stored.Finished.IsZero() {
		t.Fatalf("stored %s, finished %v, %v; want %s", statuses(stored), stored.Finished, err, want)
	}

	dir := filepath.Dir(s.Path)
	if err := os.WriteFile(filepath.Join(dir, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	resumed, err := Resume(t.Context(), st, stored, Observer{})
	if err != nil || !resumed.Good() || resumed.Cells[1].Attempts != 3 || resumed.Finished.IsZero() {
		t.Fatalf("resumed: %s, %v", statuses(resumed), err)
	}
	if lines, _ := os.ReadFile(filepath.Join(dir, "quick")); len(lines) != 3 {
		t.Errorf("the finished cell ran %d times, want 3", len(lines))
	}
}

func TestCardsRunSideBySideAndOneAttemptEach(t *testing.T) {
	t.Setenv("LD_LIBRARY_PATH", double.Build(t, result.CUDA))
	// Each attempt holds a lock on its card, and waits until the other card has started too.
	script := `mkdir {suite}/$CUDA_VISIBLE_DEVICES && touch {suite}/seen-$CUDA_VISIBLE_DEVICES || exit 1
		until [ $(ls -d {suite}/seen-* | wc -l) = 2 ]; do sleep 0.01; done; rmdir {suite}/$CUDA_VISIBLE_DEVICES`
	run := mustRun(t, newStore(t), Options{Suite: shellSuite(t, result.CUDA, "a: "+script, "b: "+script), Repeat: 5})
	if !run.Good() || len(run.Cells) != 4 || run.Cells[0].Shown().Unverified {
		t.Errorf("%s; %+v", statuses(run), run.Cells[0].Shown())
	}
}

func TestASickCardsCellsAreNotBlamed(t *testing.T) {
	t.Setenv("LD_LIBRARY_PATH", double.Build(t, result.CUDA)+":"+filepath.Join(testenv.Prefix(t, "cuda"), "lib"))
	s := shellSuite(t, result.CUDA, "hangs: echo cudaErrorLaunchTimeout >&2; exit 1", "innocent: true")
	for fault, want := range map[string]string{
		"":      "hangs on cuda/0 crash; innocent on cuda/0 pass",
		"wrong": "hangs on cuda/0 crash; innocent on cuda/0 not-run",
	} {
		t.Setenv("DOUBLE_FAULT", fault)
		run := mustRun(t, newStore(t), Options{Suite: s, Targets: []string{"cuda/0"}, NoRetry: true})
		if got := statuses(run); got != want || run.Finished.IsZero() != (fault != "") {
			t.Errorf("with the fault %q: %s (%s), finished %v; want %s", fault, got, run.Cells[1].Cause, run.Finished, want)
		}
	}
}

func TestAVanishedTargetIsReported(t *testing.T) {
	st, s := newStore(t), shellSuite(t, result.LevelZero, "w: true")
	t.Setenv("LD_LIBRARY_PATH", double.Build(t, result.LevelZero))
	first := mustRun(t, st, Options{Suite: s})
	t.Setenv("LD_LIBRARY_PATH", "")
	second := mustRun(t, st, Options{Suite: s})
	if !first.Good() || second.Good() || len(second.Warnings) != 2 || !strings.Contains(second.Warnings[0], "levelzero/0") {
		t.Errorf("first: %s\nsecond: %s\nwarnings: %q", statuses(first), statuses(second), second.Warnings)
	}
}

func TestAnotherTargetAsTheReference(t *testing.T) {
	t.Setenv("LD_LIBRARY_PATH", double.Build(t, result.CUDA))
	s := shellSuite(t, result.CUDA, "same: echo 1", "own: echo {target}", "lost: test {target} = cuda/1")
	for i := range s.Workloads {
		s.Workloads[i].Outputs = []result.Output{{Stream: result.Stdout, Reference: result.Reference{Target: "cuda/0"}}}
	}
	run := mustRun(t, newStore(t), Options{Suite: s, Targets: []string{"cuda/1"}})
	if got, want := statuses(run), "same on cuda/1 pass; own on cuda/1 fail; lost on cuda/1 error"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAReferenceIsComputedOnce(t *testing.T) {
	st := newStore(t)
	opts := Options{Workloads: []string{"spheres"}, Targets: []string{"cpu"}, Params: result.Params{Width: 16, Height: 8, Samples: 1}}
	first, again := mustRun(t, st, opts), mustRun(t, st, opts)
	opts.Params.Seed = 7
	other := mustRun(t, st, opts)
	started := func(run *result.Run) int64 { return run.Cells[0].Shown().Started.UnixNano() }
	if !again.Good() || started(again) != started(first) || started(other) == started(first) {
		t.Errorf("attempts started at %d, %d and, with another seed, %d", started(first), started(again), started(other))
	}
}

func TestSlowTargetsRunOnlyWhenNamed(t *testing.T) {
	slow := &result.Target{ID: "opencl/clover/0", Slow: true}
	for pattern, want := range map[string]bool{"*": false, "opencl/*": false, "opencl": false, "*clover*": true, "opencl/clover": true, slow.ID: true} {
		if got := chooses(pattern, slow); got != want {
			t.Errorf("%s chooses it: %v", pattern, got)
		}
	}
}
