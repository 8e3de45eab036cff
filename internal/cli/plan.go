package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/report"
)

func (a *app) plan() *cobra.Command {
	var s sourcing
	var signalChanges bool
	o := &operation{app: a, Command: &cobra.Command{
		Use: "plan NAME SOURCE", Short: "Show what an apply would change, and the failures that can be foreseen",
		Long: "Show what an apply would change, and the failures that can be foreseen. It changes nothing.\n" +
			"It exits with 1 if the apply is certain to fail.\n\n" + sourceHelp,
		Args: arguments("NAME", "SOURCE"), ValidArgsFunction: a.completeRelease,
		Example: "  landfall plan shop ./chart -f prod.yaml\n  landfall plan shop ./overlays/prod --exit-code --report plan.md",
	}}
	s.flags(o.Command, &o.release.Options)
	a.outputFlags(o.Command)
	o.Flags().BoolVar(&signalChanges, "exit-code", false, "Also exit with 1 if anything would change or may fail")
	o.RunE = func(command *cobra.Command, args []string) error {
		load := s.load(command.Context(), a, args[1], &o.release.Options)
		if err := o.connectTo(args[0]); err != nil {
			return inputFirst(load, err)
		}
		plan, err := o.release.Plan(command.Context(), load)
		if err != nil {
			return inputFirst(load, err)
		}
		if printer := a.printer(); !a.output.json {
			for _, warning := range plan.Warnings {
				printer.Warning(warning)
			}
			printer.Plan(plan)
		}
		err = a.deliver(plan, report.PlanSummary(plan))
		changes := plan.NewRevision || slices.ContainsFunc(plan.Changes, func(c release.Change) bool { return c.Action != apply.Keep })
		if a.code = exitHealthy; plan.Status == health.Failed || signalChanges && (changes || plan.Status != health.Healthy) {
			a.code = exitFailed
		}
		return err
	}
	return o.Command
}
