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

	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/render"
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
