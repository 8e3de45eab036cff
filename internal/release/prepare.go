package release

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/preflight"
	"landfall.dev/landfall/internal/render"
	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/object"
)

// Load gives the source. It is called while the cluster is first read, and must give the same each time.
type Load func() (*render.Loaded, error)

// proposal is a rollout of a source that has changed nothing yet.
type proposal struct {
	*rollout
	rendered *render.Result
	objects  []*apply.Object
	// same is set if the source gives just what the last revision has.
	same      bool
	namespace func(string) *unstructured.Unstructured
}

func (op *operation) propose(ctx context.Context, load Load) (*proposal, error) {
	namespace := op.namespaces(ctx)
	loaded, err := load()
	if err != nil {
		return nil, Invalid(err)
	}
	for _, warning := range loaded.Warnings {
		op.warn(warning)
	}
	target := render.Target{Name: op.Name, Namespace: op.Namespace, Revision: op.history.Next(), Client: op.Client}
	var healthy *store.Record
	if entry := op.history.Healthy(); entry != nil {
		if healthy, err = entry.Open(ctx, op.Client); err != nil {
			return nil, err
		}
		target.Upgrade, target.Config, target.Chart = true, healthy.Config, healthy.LoadChart
	}
	p, err := op.render(ctx, loaded, target, healthy)
	if err == nil && !p.same && p.rendered.Situational && op.sameInputs(p.rendered, healthy) {
		// That the number has gone up is no change. An install is told from an upgrade by its description.
		target.Revision, target.Upgrade = healthy.Version, healthy.Info.Description != installed
		if earlier, err := op.render(ctx, loaded, target, healthy); err == nil && earlier.same {
			p = earlier
		}
	}
	if err != nil {
		return nil, err
	}
	definitions, err := p.resolver.Resolve(p.rendered.CRDs, true)
	definitions = slices.DeleteFunc(definitions, func(d *apply.Object) bool {
		return slices.ContainsFunc(p.objects, func(o *apply.Object) bool { return o.Key == d.Key })
	})
	all := slices.Concat(definitions, p.objects)
	if p.namespace = namespace; err == nil {
		err = p.observe(ctx, all)
	}
	if err != nil {
		return nil, Invalid(err)
	}
	if !p.same {
		go namespace(op.Namespace)
	}
	p.applier.RerunJobs = !p.same
	return p, p.assess(ctx, all)
}

func (op *operation) render(ctx context.Context, loaded *render.Loaded, target render.Target, healthy *store.Record) (*proposal, error) {
	rendered, err := loaded.Render(ctx, target)
	if err != nil {
		return nil, Invalid(err)
	}
	wouldEmpty := healthy != nil && healthy.Manifest != ""
	if len(rendered.Documents) == 0 && (wouldEmpty || len(rendered.Hooks)+len(rendered.CRDs) == 0) {
		return nil, InputError{errors.New("the source has no objects, so nothing was changed; to remove a release, use landfall delete")}
	}
	record := &store.Record{Hooks: rendered.Hooks, Remarks: store.Remarks{Source: op.Source, Controller: op.Controller}}
	record.Info.Notes = rendered.Notes
	p := &proposal{rollout: op.newRollout(record), rendered: rendered}
	p.shown = rendered.Shown
	if p.pre, p.post = helmrelease.HookPreInstall, helmrelease.HookPostInstall; healthy != nil {
		p.pre, p.post = helmrelease.HookPreUpgrade, helmrelease.HookPostUpgrade
	}
	unreached := op.Client.Serving(ctx, func(*kube.API) bool {
		err = p.resolve()
		return !errors.Is(err, apply.ErrUnserved)
	})
	if err := cmp.Or(unreached, err); err != nil {
		return nil, Invalid(err)
	} else if p.dropped, err = op.compare(ctx, rendered.Manifest, p.objects); err != nil {
		return nil, err
	}
	p.same = op.sameInputs(rendered, healthy) && sameHooks(healthy.Hooks, rendered.Hooks) &&
		!slices.ContainsFunc(p.objects, func(o *apply.Object) bool { return !o.Same }) &&
		!slices.ContainsFunc(p.dropped, func(o *apply.Object) bool { return !slices.Contains(healthy.Leftovers, o.Key) })
	return p, nil
}

func (p *proposal) resolve() (err error) {
	p.resolver = &apply.Resolver{API: p.Client.KnownAPI(), Owner: p.owner()}
	p.resolver.Define(slices.Concat(p.rendered.CRDs, p.rendered.Documents))
	_, preErr := p.hooksFor(p.pre)
	p.objects, err = p.resolver.Resolve(p.rendered.Documents, false)
	_, postErr := p.hooksFor(p.post)
	return errors.Join(preErr, err, postErr)
}

// sameInputs reports whether the last revision is the healthy one, of the same chart version and values.
func (op *operation) sameInputs(rendered *render.Result, healthy *store.Record) bool {
	if healthy == nil || op.history.Last().Version != healthy.Version || healthy.Controller != op.Controller && op.Controller != "" {
		return false
	}
	return inputsOf(healthy.Metadata(), healthy.Config) == inputsOf(*rendered.Chart.Metadata, rendered.Config)
}

// inputsOf is equal for revisions of the same chart version and values.
func inputsOf(metadata chart.Metadata, config map[string]any) string {
	if len(config) == 0 {
		config = nil
	}
	text, _ := json.Marshal([]any{metadata.Name, metadata.Version, metadata.AppVersion, config}) // values come from JSON or YAML
	return string(text)
}

// sameHooks leaves out tests, which often have random names and do not run in a deploy.
func sameHooks(a, b []*helmrelease.Hook) bool {
	texts := func(hooks []*helmrelease.Hook) (all []string) {
		for _, hook := range hooks {
			if !slices.Equal(hook.Events, []helmrelease.HookEvent{helmrelease.HookTest}) {
				all = append(all, strings.TrimSpace(hook.Manifest))
			}
		}
		slices.Sort(all)
		return all
	}
	return slices.Equal(texts(a), texts(b))
}

// namespaces reads each Namespace at most once.
func (op *operation) namespaces(ctx context.Context) func(string) *unstructured.Unstructured {
	if op.Namespaces != nil {
		return op.Namespaces
	}
	var read sync.Map
	return func(name string) *unstructured.Unstructured {
		once, _ := read.LoadOrStore(name, sync.OnceValue(func() *unstructured.Unstructured {
			namespace, _ := op.Client.Object(ctx, kube.Request{Path: "/api/v1/namespaces/" + name, Once: true}) // what is not seen here is seen in the wait
			return namespace
		}))
		return once.(func() *unstructured.Unstructured)()
	}
}

func (p *proposal) check() preflight.Check {
	return preflight.Check{Client: p.Client, View: p.applier.View, Steps: p.allSteps(), Namespace: p.namespace}
}

func (p *proposal) makesNamespace() bool {
	return p.CreateNamespace || p.documents[object.NewKey(object.Namespace, "", p.Namespace)].Object != nil
}
