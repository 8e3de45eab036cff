package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/mask"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/render"
	"landfall.dev/landfall/internal/source"
	"landfall.dev/landfall/object"
	"landfall.dev/landfall/watch"
)

// wait is one run of that command.
type wait struct {
	*app
	targeting
	judging
	files     []string
	documents map[object.Key]manifest.Document
	secrets   mask.Set
}

func (a *app) wait() *cobra.Command {
	w := &wait{app: a, documents: map[object.Key]manifest.Document{}}
	command := &cobra.Command{
		Use: "wait (-f FILE | TYPE/NAME... | -l SELECTOR)", Short: "Wait for the verdict on objects that another tool applied",
		Long: "Wait for apply's verdict and diagnosis on objects that another tool applied, or is about to.",
		Example: "  kubectl apply -f app.yaml && landfall wait -f app.yaml\n" +
			"  landfall wait deploy/cart job/migrate --timeout 10m\n" +
			"  landfall wait -l app=shop",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args)+len(w.files)+len(w.selector) == 0 {
				return errors.New("say what to wait for: -f FILE, TYPE/NAME or -l SELECTOR")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error { return w.run(command.Context(), args) },
	}
	command.Flags().StringArrayVarP(&w.files, "filename", "f", nil, "A `file`, folder or Kustomize folder of the objects, or - for standard input")
	w.targeting.flags(command)
	w.judging.flags(command)
	a.outputFlags(command)
	return command
}

func (w *wait) read(ctx context.Context) (documents []manifest.Document, err error) {
	for _, name := range w.files {
		content, err := source.Fetcher{Stdin: w.In}.Fetch(ctx, source.Spec{Location: name}, nil)
		if err != nil {
			return nil, err
		}
		loaded, err := render.Load(ctx, render.Input{Content: content})
		if err != nil {
			return nil, err
		} else if len(loaded.Documents()) == 0 {
			return nil, &manifest.Error{File: name, Err: errors.New("it has no objects; for a chart's, use landfall status NAME")}
		}
		documents = append(documents, loaded.Documents()...)
	}
	return documents, nil
}

func (w *wait) gather(ctx context.Context, args []string) (client *kube.Client, request watch.Request, err error) {
	documents, err := w.read(ctx)
	if err != nil {
		return nil, request, release.Invalid(err)
	}
	client, namespace, err := w.connect()
	if err != nil {
		return nil, request, err
	} else if request, err = w.request(ctx, client, namespace, args); err != nil {
		return nil, request, err
	} else if len(args) == 0 && w.selector == "" {
		request.Queries = nil
	}
	for _, doc := range documents {
		if resource, served := client.KnownAPI().AnyVersion(doc.Object.GroupVersionKind()); served && !resource.Namespaced {
			doc.Object.SetNamespace("")
		} else {
			doc.Object.SetNamespace(cmp.Or(doc.Object.GetNamespace(), namespace))
		}
		w.documents[object.KeyOf(doc.Object)], request.Objects = doc, append(request.Objects, doc.Object)
	}
	w.secrets.Learn(request.Objects...)
	request.Rules, err = w.rules()
	return client, request, err
}

func (w *wait) run(ctx context.Context, args []string) error {
	began := time.Now()
	client, request, err := w.gather(ctx, args)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	view, err := watch.On(client, watch.Options{}).Watch(ctx, request)
	if err != nil {
		return err
	} else if _, err := view.Sync(ctx); err != nil || view.Blind() != nil {
		return cmp.Or(err, view.Blind())
	}
	sources := manifest.NewIndex(w.documents)
	present := func(reports []diagnose.Report) []diagnose.Report {
		return w.secrets.Reports(release.Locate(reports, sources))
	}
	progress := w.printer().Progress()
	verdict, err := view.Await(ctx, watch.Wait{Options: w.gate, Progress: func(reports []diagnose.Report) { progress.Reports(present(reports)) }})
	if ctx.Err() != nil {
		verdict.Outcome, err = release.Interrupted, nil
	}
	result := release.Judged(verdict.Outcome, present(verdict.Reports))
	result.Seconds, result.Warnings = time.Since(began).Round(time.Millisecond).Seconds(), slices.Concat(view.Notes(), release.Unproven(verdict))
	if len(verdict.Reports) == 0 {
		result.Warnings = append(result.Warnings, "no object matches")
	}
	for _, warning := range result.Warnings {
		progress.Warn(warning)
	}
	if progress.Close(); err != nil {
		return err
	}
	return w.finish(result, nil, "Healthy")
}
