package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/raydiff/raydiff/runner"
	"github.com/raydiff/raydiff/runner/report"
	"github.com/raydiff/raydiff/runner/result"
	"github.com/raydiff/raydiff/runner/store"
	"github.com/raydiff/raydiff/runner/suite"
	"github.com/raydiff/raydiff/runner/target"
)

// errUntestable is the exit status by which git bisect run skips a commit.
const errUntestable = exitCode(125)

// runOutput is how the commands that make a run report it.
type runOutput struct {
	json      bool
	junit     string
	gitBisect bool
}

func (o *runOutput) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.json, "json", false, "print the run as JSON")
	flags.StringVar(&o.junit, "junit", "", "also write the run to `FILE` as JUnit XML")
}

func newRunCommand() *cobra.Command {
	var (
		opts                    runner.Options
		filter                  runner.Filter
		out                     runOutput
		failed, resume, rejudge string
		prefixes                []string
	)
	cmd := &cobra.Command{
		Use:   "run [SUITE]",
		Short: "Run workloads on targets and judge their outputs",
		Long: `Run runs each workload on each target of its API, under each variant, and compares the
outputs with their references. Without SUITE it runs the built-in workloads.

It starts the suite's commands, loads its drivers and contacts its hosts.
Ctrl-C stops every child and keeps what has finished.`,
		Example: `  raydiff run
  raydiff run -w cornell -t 'opencl/*' --variant default --variant fast-math
  raydiff run raydiff.toml --repeat 100
  raydiff run raydiff.toml --failed`,
		Args: cobra.MaximumNArgs(1),
		RunE: withStore(func(cmd *cobra.Command, st *store.Store, args []string) error {
			if err := requirePositive(cmd.Flags(), "repeat", "samples", "seed"); err != nil {
				return err
			}
			ctx, path := cmd.Context(), optional(args)
			opts.Workloads, opts.Targets, opts.Variants = filter.Workloads, filter.Targets, filter.Variants
			return out.watch(cmd, st, func(observer runner.Observer) (*result.Run, error) {
				opts.Observer = observer
				id := failed + resume + rejudge
				if id == "" {
					return runSuite(ctx, st, path, prefixes, opts)
				}
				if id == "latest" && path != "" {
					id = path
				}
				switch earlier, err := findRun(st, id); {
				case err != nil:
					return nil, err
				case resume != "":
					return runner.Resume(ctx, st, earlier, observer)
				case rejudge != "":
					return runner.Rejudge(ctx, st, earlier)
				default:
					return runFailed(ctx, st, earlier, filter, opts)
				}
			})
		}),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	addFilterFlags(flags, &filter)
	flags.Lookup("variant").Usage = "run under the variant `NAME`: default, fast-math, no-opt or the suite's"
	flags.IntVar(&opts.Repeat, "repeat", 0, "make `N` attempts at each cell, to measure a flake")
	flags.BoolVar(&opts.UntilFail, "until-fail", false, fmt.Sprintf("repeat each cell until it fails, up to --repeat or %d times", runner.UntilFailLimit))
	flags.BoolVar(&opts.NoRetry, "no-retry", false, "do not try a failure again to see whether it is flaky")
	flags.StringArrayVar(&prefixes, "prefix", nil, "also run on the drivers installed in `DIR`")
	addParamFlags(flags, &opts.Params)
	flags.Var(pairFlag{&opts.Shard, &opts.Shards, "/"}, "shard", "run part `I/N` of the matrix")
	flags.StringVar(&failed, "failed", "", "run only the cells that were not good in `RUN`")
	flags.StringVar(&resume, "resume", "", "finish the interrupted `RUN`")
	flags.StringVar(&rejudge, "rejudge", "", "judge the outputs of `RUN` by the suite's present rules; nothing is executed")
	for _, name := range []string{"failed", "resume", "rejudge"} {
		flags.Lookup(name).NoOptDefVal = "latest"
	}
	cmd.MarkFlagsMutuallyExclusive("failed", "resume", "rejudge")
	for _, name := range []string{"workload", "target", "variant", "repeat", "until-fail", "no-retry", "size", "samples", "seed", "shard", "prefix"} {
		cmd.MarkFlagsMutuallyExclusive(name, "resume")
		cmd.MarkFlagsMutuallyExclusive(name, "rejudge")
	}
	flags.BoolVar(&out.gitBisect, "git-bisect", false, "exit with 125 if a cell is an error, so that git bisect run skips the commit")
	out.register(cmd)
	return cmd
}

func runSuite(ctx context.Context, st *store.Store, path string, prefixes []string, opts runner.Options) (run *result.Run, err error) {
	if opts.Suite, err = suite.Load(path); err != nil {
		return nil, err
	}
	installs, err := target.PrefixDrivers(prefixes)
	if err != nil {
		return nil, err
	}
	opts.Suite.Drivers = append(opts.Suite.Drivers, installs...)
	return runner.Run(ctx, st, opts)
}

func runFailed(ctx context.Context, st *store.Store, earlier *result.Run, filter runner.Filter, given runner.Options) (*result.Run, error) {
	if earlier.Imported {
		return nil, fmt.Errorf("run %s: %w", result.ShortID(earlier.ID), runner.ErrImported)
	}
	cells, err := chosenCells(earlier, filter, func(c *result.Cell) bool { return !c.Status.Good() })
	if err != nil {
		return nil, err
	}
	if len(cells) == 0 {
		return nil, fmt.Errorf("nothing failed in run %s", result.ShortID(earlier.ID))
	}
	opts, err := runner.Again(earlier, cells, given)
	if err != nil {
		return nil, err
	}
	return runner.Run(ctx, st, opts)
}

// watch shows the progress of a run, then its result, and returns its exit status.
func (o *runOutput) watch(cmd *cobra.Command, st *store.Store, start func(runner.Observer) (*result.Run, error)) error {
	progress := newProgress(cmd.ErrOrStderr())
	run, err := start(progress.observer())
	progress.close()
	if run == nil {
		return err
	}
	var printErr error
	if o.json {
		printErr = printJSON(cmd.OutOrStdout(), run)
	} else {
		printRun(cmd.OutOrStdout(), run)
	}
	if o.junit != "" {
		printErr = errors.Join(printErr, writeJUnit(cmd.Context(), st, run, o.junit))
	}
	switch {
	case err != nil || printErr != nil:
		return errors.Join(err, printErr)
	case o.gitBisect && slices.ContainsFunc(run.Cells, func(c result.Cell) bool { return c.Status == result.Error }):
		return errUntestable
	case !run.Good():
		return errDiffers
	}
	return nil
}

func writeJUnit(ctx context.Context, st *store.Store, run *result.Run, path string) error {
	r, err := report.New(report.Subject{Run: run, Files: st}, report.Redacted)
	if err == nil {
		// An interrupted run is written too.
		_, err = r.Save(context.WithoutCancel(ctx), path, report.Export{Form: report.JUnit})
	}
	return err
}
