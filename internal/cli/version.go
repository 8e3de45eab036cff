package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"landfall.dev/landfall/internal/report"
)

// version is set by the linker in a build for release.
var version string

// Version returns the program's version.
func Version() string {
	if info, known := debug.ReadBuildInfo(); version == "" && known {
		return info.Main.Version
	}
	return version
}

func (a *app) version() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs, Example: "  landfall version",
		Run: func(*cobra.Command, []string) { report.NewPrinter(a.Out).Line("landfall %s", Version()) },
	}
}
