package kube

import (
	"slices"
	"strings"
	"time"

	discoveryv2 "k8s.io/api/apidiscovery/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// API is what the server served at one moment. It does not change.
type API struct {
	// byKind has each kind's preferred version first.
	byKind map[schema.GroupKind][]Resource
	kinds  []schema.GroupKind
	names  map[schema.GroupKind][]string
	// down holds the groups whose aggregated server does not answer.
	down     map[string]bool
	versions []string
	asked    time.Time
}

func (a *API) add(version schema.GroupVersion, served discoveryv2.APIVersionDiscovery) {
	if served.Freshness == discoveryv2.DiscoveryFreshnessStale {
		a.down[version.Group] = true
	}
	a.versions = append(a.versions, version.String())
	for _, entry := range served.Resources {
		if entry.ResponseKind == nil || entry.ResponseKind.Kind == "" {
			continue
		}
		resource := Resource{
			GroupVersionKind: version.WithKind(entry.ResponseKind.Kind), Name: entry.Resource,
			Namespaced: entry.Scope == discoveryv2.ScopeNamespace,
			Listable:   slices.Contains(entry.Verbs, "list"), Watchable: slices.Contains(entry.Verbs, "watch"),
			HasStatus: slices.ContainsFunc(entry.Subresources, func(s discoveryv2.APISubresourceDiscovery) bool { return s.Subresource == "status" }),
		}
		kind := resource.GroupKind()
		if a.byKind[kind] == nil {
			a.kinds = append(a.kinds, kind)
			a.names[kind] = append(entry.ShortNames, entry.Resource, entry.SingularResource, strings.ToLower(kind.Kind))
		}
		a.byKind[kind] = append(a.byKind[kind], resource)
		a.versions = append(a.versions, version.String()+"/"+kind.Kind)
	}
}

// Resource returns the kind in the given version, or in the preferred one if that is empty.
func (a *API) Resource(kind schema.GroupVersionKind) (Resource, bool) {
	for _, resource := range a.byKind[kind.GroupKind()] {
		if kind.Version == "" || resource.Version == kind.Version {
			return resource, true
		}
	}
	return Resource{}, false
}

// AnyVersion is Resource that falls back on the preferred version.
func (a *API) AnyVersion(kind schema.GroupVersionKind) (Resource, bool) {
	if resource, found := a.Resource(kind); found {
		return resource, true
	}
	return a.Resource(schema.GroupVersionKind{Group: kind.Group, Kind: kind.Kind})
}

// Down reports whether a group is registered but does not answer, so that its kinds are not known.
func (a *API) Down(group string) bool { return a.down[group] }

// Preferred returns every kind in its preferred version.
func (a *API) Preferred() []Resource {
	resources := make([]Resource, len(a.kinds))
	for i, kind := range a.kinds {
		resources[i] = a.byKind[kind][0]
	}
	return resources
}

// Versions lists each group version, and each kind under it, as a chart's capabilities do.
func (a *API) Versions() []string { return a.versions }

// Named finds a type as kubectl does: "deploy", "Deployment", "deployments.apps" or "deployments.v1.apps".
func (a *API) Named(text string) (Resource, bool) {
	name, qualifier, qualified := strings.Cut(strings.ToLower(text), ".")
	for _, kind := range a.kinds {
		if !slices.Contains(a.names[kind], name) {
			continue
		}
		for _, resource := range a.byKind[kind] {
			if !qualified || strings.HasPrefix(kind.Group+".", qualifier+".") || qualifier == resource.Version+"."+kind.Group {
				return resource, true
			}
		}
	}
	return Resource{}, false
}

// Age returns how long ago the server was asked.
func (a *API) Age() time.Duration { return time.Since(a.asked) }
