package cli

import "github.com/spf13/cobra"

func newOpenCommand(Window) *cobra.Command { return &cobra.Command{Use: "open", Hidden: true} }
