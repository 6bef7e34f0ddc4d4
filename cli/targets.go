package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/raydiff/raydiff/render/plain"
	"github.com/raydiff/raydiff/runner/agent"
	"github.com/raydiff/raydiff/runner/result"
	"github.com/raydiff/raydiff/runner/target"
)

func newTargetsCommand() *cobra.Command {
	var asJSON, verbose bool
	cmd := &cobra.Command{
		Use:   "targets [SUITE]",
		Short: "List devices and drivers, and why an API has none",
		Long: `List every target: one device reached through one driver. Its id is what
"raydiff run -t" takes. Below the targets stands each driver that gave none,
with the reason and what to install.

Each driver is probed in a process of its own, so one that crashes or hangs
costs only its row. The drivers and hosts of your settings are always included.
With SUITE, so are the suite's: its drivers are loaded and its hosts contacted.`,
		Example: `  raydiff targets
  raydiff targets --verbose
  raydiff targets raydiff.toml --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, _ []string) error {
			conn, err := agent.Dial(cmd.Context(), result.Host{}, nil, agent.Options{})
			if err != nil {
				return err
			}
			defer conn.Close()
			inv, err := target.Discover(cmd.Context(), conn, nil)
			if err != nil {
				return err
			}
			list := targetList{inv.Targets, inv.Absences, []result.Machine{inv.Machine}}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), list)
			}
			return list.print(cmd.OutOrStdout(), verbose)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON value")
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "show each target's card, and the variables that select it")
	return cmd
}

type targetList struct {
	Targets  []result.Target  `json:"targets"`
	Absences []result.Absence `json:"absences,omitempty"`
	Machines []result.Machine `json:"machines"`
}

func (l targetList) print(out io.Writer, verbose bool) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		for i := range cells {
			cells[i] = plain.Line(cells[i])
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	row("TARGET", "KIND", "DEVICE", "DRIVER", "COMPILER")
	for _, t := range l.Targets {
		kind := string(t.Class)
		if t.Slow {
			kind += ", slow"
		}
		row(t.ID, kind, t.Name, t.Driver+" "+strings.TrimPrefix(t.Version, t.Driver), t.Compiler)
	}
	if slices.ContainsFunc(l.Targets, func(t result.Target) bool { return t.Slow }) {
		fmt.Fprintln(w, "\nSlow targets run only when named with -t.")
	}
	for _, t := range l.Targets {
		printTargetDetails(w, t, verbose)
	}
	if len(l.Absences) > 0 {
		fmt.Fprintln(w, "\nNo target from:")
	}
	for _, a := range l.Absences {
		fmt.Fprintf(w, "  %s\t%s\n", plain.Line(absentSource(a)), plain.Line(a.Reason))
		if a.Advice != "" {
			fmt.Fprintf(w, "  \t-> %s\n", plain.Line(a.Advice))
		}
	}
	return w.Flush()
}

func printTargetDetails(w io.Writer, t result.Target, verbose bool) {
	var facts [][2]string
	for _, note := range t.Notes {
		facts = append(facts, [2]string{"note", note})
	}
	if verbose {
		var env []string
		for _, name := range slices.Sorted(maps.Keys(t.Env)) {
			env = append(env, name+"="+shellquote.Join(t.Env[name]))
		}
		facts = append(facts, [][2]string{
			{"vendor", t.Vendor}, {"architecture", t.Arch}, {"API", t.APIVersion}, {"features", strings.Join(t.Features, ", ")},
			{"card", t.Card}, {"UUID", t.UUID}, {"selected by", strings.Join(env, " ")},
		}...)
	}
	facts = slices.DeleteFunc(facts, func(f [2]string) bool { return f[1] == "" })
	if len(facts) > 0 {
		fmt.Fprintf(w, "\n%s\n", plain.Line(t.ID))
	}
	for _, f := range facts {
		fmt.Fprintf(w, "  %s\t%s\n", f[0], plain.Line(f[1]))
	}
}

// absentSource names what an absence is about, in the form of a target's id: "lab:vulkan/radv".
func absentSource(a result.Absence) string {
	name := strings.Trim(string(a.API)+"/"+a.Driver, "/")
	if a.Host != "" {
		name = a.Host + ":" + name
	}
	return name
}
