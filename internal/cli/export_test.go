package cli

import "github.com/spf13/cobra"

// Command returns the tree of commands, for generating their reference.
func Command() *cobra.Command { return (&app{}).root() }
