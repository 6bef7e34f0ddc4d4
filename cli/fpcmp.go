package cli

import "github.com/spf13/cobra"

func newFpcmpCommand() *cobra.Command { return &cobra.Command{Use: "fpcmp", Hidden: true} }
