package cli

import "github.com/spf13/cobra"

func newTargetsCommand() *cobra.Command { return &cobra.Command{Use: "targets", Hidden: true} }
