package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/render"
	"landfall.dev/landfall/internal/report"
	"landfall.dev/landfall/internal/source"
)

const sourceHelp = `SOURCE is a file, a folder, "-" for standard input, a Kustomize folder, a chart (a folder, an archive,
REPO/CHART, or a name with --repo), an oci:// chart or artifact, an https:// file, or a Git URL such as
https://git.example/shop.git//deploy?ref=v2.`

// sourcing holds the flags that say what to deploy.
type sourcing struct {
	spec   source.Spec
	input  render.Input
	values render.ValueFlags
	caFile string
	reuse  [render.ResetThenReuseValues + 1]bool
}

func (s *sourcing) flags(command *cobra.Command, options *release.Options) {
	flags := command.Flags()
	flags.StringSliceVarP(&s.values.Files, "values", "f", nil, "Values `file` or URL")
	flags.StringArrayVar(&s.values.Set, "set", nil, "Set values: `key=value`,key=value")
	flags.StringArrayVar(&s.values.Strings, "set-string", nil, "Set values as strings: `key=value`")
	flags.StringArrayVar(&s.values.FromFiles, "set-file", nil, "Set values to the text of files: `key=path`")
	flags.StringArrayVar(&s.values.JSON, "set-json", nil, "Set values from JSON: `key=json`")
	flags.StringArrayVar(&s.values.Literals, "set-literal", nil, "Set one value just as it is written: `key=value`")
	flags.BoolVar(&s.reuse[render.ReuseValues], "reuse-values", false, "Start from all the values of the last healthy revision")
	flags.BoolVar(&s.reuse[render.ResetValues], "reset-values", false, "Drop the values given before, even if none are given now")
	flags.BoolVar(&s.reuse[render.ResetThenReuseValues], "reset-then-reuse-values", false, "Start from the chart's defaults and the values given before")
	command.MarkFlagsMutuallyExclusive("reuse-values", "reset-values", "reset-then-reuse-values")
	flags.StringVar(&s.spec.Version, "version", "", "Chart version or range, OCI tag, or Git branch, tag, range or commit")
	flags.StringVar(&s.spec.Repository, "repo", "", "`URL` of the chart repository")
	flags.StringVar(&s.spec.Path, "path", "", "Folder or file within a Git repository or an artifact")
	flags.StringVar(&s.input.Fetcher.Username, "username", "", "User name for the source")
	flags.StringVar(&s.input.Fetcher.Password, "password", "", "Password or token for the source")
	flags.StringVar(&s.caFile, "ca-file", "", "Also trust the certificates in this `file` for the source")
	flags.BoolVar(&s.input.Fetcher.PlainHTTP, "plain-http", false, "Reach an OCI registry without TLS")
	flags.BoolVar(&s.input.SkipCRDs, "skip-crds", false, "Leave out the chart's crds/")
	flags.BoolVar(&s.input.SkipSchema, "skip-schema-validation", false, "Do not check the values against the chart's schema")
	flags.BoolVar(&options.CreateNamespace, "create-namespace", false, "Create the namespace if it does not exist")
	changeFlags(command, options)
}

func changeFlags(command *cobra.Command, options *release.Options) {
	command.Flags().BoolVar(&options.TakeOwnership, "take-ownership", false, "Take over objects that exist and are not this release's")
	command.Flags().BoolVar(&options.Recreate, "recreate", false, "Delete and create anew an object whose immutable field changed; never a claim")
	removalFlags(command, options)
}

func removalFlags(command *cobra.Command, options *release.Options) {
	command.Flags().BoolVar(&options.NoHooks, "no-hooks", false, "Run no hooks")
	command.Flags().StringSliceVar(&options.AllowDelete, "allow-delete", nil, "Let this claim, volume, Namespace or CRD be deleted: `Kind/name`")
}

// load starts to read the source, so that it is read while the cluster is.
func (s *sourcing) load(ctx context.Context, a *app, location string, options *release.Options) release.Load {
	load := sync.OnceValues(func() (loaded *render.Loaded, err error) {
		if location == "-" && slices.Contains(s.values.Files, "-") {
			return nil, errors.New("standard input cannot be both the source and a values file")
		}
		s.spec.Location, s.input.Fetcher.Stdin, s.input.Reuse = location, a.In, render.Reuse(max(slices.Index(s.reuse[:], true), 0))
		if s.caFile != "" {
			if s.input.Fetcher.CA, err = os.ReadFile(s.caFile); err != nil {
				return nil, fmt.Errorf("--ca-file: %w", err)
			}
		}
		if s.input.Values, err = s.values.Merge(ctx, a.In); err != nil {
			return nil, err
		} else if s.input.Content, err = s.input.Fetcher.Fetch(ctx, s.spec, nil); err != nil {
			return nil, err
		}
		return render.Load(ctx, s.input)
	})
	go func() { _, _ = load() }()
	return func() (*render.Loaded, error) {
		loaded, err := load()
		if err == nil {
			options.Source = s.input.Content.Revision
		}
		return loaded, err
	}
}

// inputFirst prefers a fault in the source to one of the cluster, which may be the easier to mend.
func inputFirst(load release.Load, err error) error {
	if exitCode(err) != exitUnreachable {
		return err
	}
	_, loadErr := load()
	return cmp.Or(release.Invalid(loadErr), err)
}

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

func (a *app) plan() *cobra.Command {
	var s sourcing
	var signalChanges bool
	o := &operation{app: a, Command: &cobra.Command{
		Use: "plan NAME SOURCE", Short: "Show what an apply would change, and the failures that can be foreseen",
		Long: "Show what an apply would change, and the failures that can be foreseen. It changes nothing.\nIt exits with 1 if the apply is certain to fail.\n\n" + sourceHelp,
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
