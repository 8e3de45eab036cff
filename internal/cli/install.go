package cli

import (
	"context"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"landfall.dev/landfall/deploy"
	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/render"
	"landfall.dev/landfall/internal/source"
	"landfall.dev/landfall/object"
)

func (a *app) install() *cobra.Command {
	o := a.operation(&cobra.Command{
		Use: "install", Short: "Install or upgrade the controller and its CRDs", Args: arguments(),
		Long: "Install or upgrade the controller and its CRDs, as the release landfall in the namespace landfall-system.\n" +
			"The values are those of the chart in deploy/chart.",
		Example: "  landfall install --image registry.example/landfall:v1\n" +
			"  landfall install --image registry.example/landfall:v1 --set replicas=2 --export > landfall.yaml",
	})
	var values render.ValueFlags
	o.Flags().StringSliceVarP(&values.Files, "values", "f", nil, "Values `file`")
	o.Flags().StringArrayVar(&values.Set, "set", nil, "Set values: `key=value`")
	image := o.Flags().String("image", "", "The controller's `image`, built from deploy/Containerfile")
	export := o.Flags().Bool("export", false, "Print the manifests, and touch no cluster")
	crdsOnly := o.Flags().Bool("crds-only", false, "Only the CRDs, for a controller that runs elsewhere")
	o.RunE = func(command *cobra.Command, _ []string) error {
		if *image != "" {
			values.Literals = []string{"image=" + *image}
		}
		if *a.cluster.Namespace == "" {
			*a.cluster.Namespace = "landfall-system"
		}
		load := sync.OnceValues(func() (*render.Loaded, error) { return ownChart(command.Context(), values, *crdsOnly) })
		if *export {
			return a.export(command.Context(), load)
		}
		o.release.CreateNamespace = true
		name := "landfall"
		if *crdsOnly {
			name = "landfall-crds"
		}
		return o.run(name, "Healthy", func(r *release.Release) (*release.Result, error) { return r.Apply(command.Context(), load) })
	}
	return o.Command
}

func ownChart(ctx context.Context, flags render.ValueFlags, crdsOnly bool) (*render.Loaded, error) {
	content := &source.Content{Files: map[string][]byte{}, Path: "chart"}
	err := fs.WalkDir(deploy.Chart, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (!crdsOnly || !strings.Contains(name, "/templates/")) {
			content.Files[name], err = deploy.Chart.ReadFile(name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	values, err := flags.Merge(ctx, nil)
	if err != nil {
		return nil, err
	}
	return render.Load(ctx, render.Input{Content: content, Values: values, Reuse: render.ResetThenReuseValues})
}

func (a *app) export(ctx context.Context, load release.Load) error {
	loaded, err := load()
	if err != nil {
		return release.Invalid(err)
	}
	rendered, err := loaded.Render(ctx, render.Target{Name: "landfall", Namespace: *a.cluster.Namespace, Revision: 1})
	if err != nil {
		return release.Invalid(err)
	}
	var text strings.Builder
	if rendered.Manifest != "" {
		text.WriteString(manifest.Encode(object.NewKey(object.Namespace, "", *a.cluster.Namespace).Stub("v1")) + "\n")
	}
	for _, doc := range rendered.CRDs {
		text.WriteString(manifest.Piece(doc.File, manifest.Encode(doc.Object)))
	}
	_, err = io.WriteString(a.Out, text.String()+rendered.Manifest)
	return err
}
