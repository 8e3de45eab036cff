package cli

import (
	"github.com/spf13/cobra"

	"landfall.dev/landfall/internal/release"
)

func (a *app) apply() *cobra.Command {
	var s sourcing
	o := a.operation(&cobra.Command{
		Use: "apply NAME SOURCE", Short: "Install or upgrade a release, wait for the verdict, and roll back on failure",
		Long: "Install or upgrade a release, wait for the verdict, and roll back on failure.\n\n" + sourceHelp, Args: arguments("NAME", "SOURCE"),
		Example: `  landfall apply shop ./manifests -n prod --create-namespace
  landfall apply shop ./chart -f prod.yaml --set image.tag=v2.1
  landfall apply shop oci://registry.example/charts/shop --version '^2' --soak 1m`,
	})
	s.flags(o.Command, &o.release.Options)
	o.historyFlag()
	o.Flags().BoolVar(&o.release.NoRollback, "no-rollback", false, "Leave a failed upgrade in place")
	o.RunE = func(command *cobra.Command, args []string) error {
		load := s.load(command.Context(), a, args[1], &o.release.Options)
		return inputFirst(load, o.run(args[0], "Healthy", func(r *release.Release) (*release.Result, error) { return r.Apply(command.Context(), load) }))
	}
	return o.Command
}
