package render

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"landfall.dev/landfall/internal/source"
)

// missingDependencies returns those that are not under charts/, at the versions that Chart.lock pins.
func missingDependencies(loaded *chart.Chart) (missing []chart.Dependency) {
	for _, listed := range loaded.Metadata.Dependencies {
		wanted := chart.Dependency{Name: listed.Name, Version: listed.Version, Repository: listed.Repository}
		if loaded.Lock != nil {
			for _, locked := range loaded.Lock.Dependencies {
				if locked.Name == wanted.Name && compatible(listed.Version, locked.Version) {
					wanted.Version = locked.Version
				}
			}
		}
		present := slices.ContainsFunc(loaded.Dependencies(), func(c *chart.Chart) bool { return c.Name() == wanted.Name })
		if !present && !slices.ContainsFunc(missing, func(d chart.Dependency) bool { return d.Name == wanted.Name && d.Version == wanted.Version }) {
			missing = append(missing, wanted)
		}
	}
	return missing
}

func findDependency(ctx context.Context, parent *source.Content, fetch fetchFunc, wanted chart.Dependency) (*source.Content, error) {
	relative, local := strings.CutPrefix(wanted.Repository, "file://")
	switch {
	case wanted.Repository == "":
		return nil, errors.New("it is not under charts/ and names no repository")
	case local && parent.Dir == "":
		return &source.Content{Files: parent.Files, Path: path.Join(parent.Path, relative)}, nil
	case local && filepath.IsAbs(relative):
		return &source.Content{Dir: relative}, nil
	case local:
		return &source.Content{Dir: filepath.Join(parent.Dir, relative)}, nil
	}
	return fetch(ctx, source.Spec{Location: wanted.Name, Repository: wanted.Repository, Version: wanted.Version})
}

type fetchFunc func(context.Context, source.Spec) (*source.Content, error)

func (i Input) fetchDependency(ctx context.Context, spec source.Spec) (*source.Content, error) {
	if i.fetch != nil {
		return i.fetch(ctx, spec)
	}
	// The chart chooses this host, so it does not get the source's password.
	i.Fetcher.Username, i.Fetcher.Password = "", ""
	return i.Fetcher.Fetch(ctx, spec, nil)
}
