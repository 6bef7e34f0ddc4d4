package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/raydiff/raydiff/runner/result"
)

func newVersionCommand(window Window) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version and the commit that it was built from",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			build := "desktop"
			if window == nil {
				build = "headless"
			}
			fmt.Fprintf(cmd.OutOrStdout(), "raydiff %s (%s, %s/%s, %s)\n", result.Version(), build, runtime.GOOS, runtime.GOARCH, runtime.Version())
		},
	}
}
