package render

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/ignore"

	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/source"
)

// maxChartDepth bounds dependencies of dependencies, which may form a cycle.
const maxChartDepth = 10

// chartFiles is a chart with all its dependencies. Rendering changes a chart, so each one gets its own.
type chartFiles struct {
	files   []archive.BufferedFile
	fetched []*chartFiles
	// unused is a chart that no rendering has had yet.
	unused *chart.Chart
	// dir is the local folder, if any, for naming files as the user does.
	dir string
}

func (c *chartFiles) fresh() (*chart.Chart, error) {
	loaded := c.unused
	if c.unused = nil; loaded == nil {
		files := make([]*archive.BufferedFile, len(c.files))
		for i, file := range c.files {
			files[i] = &file
		}
		var err error
		if loaded, err = loader.LoadFiles(files); err != nil {
			return nil, fmt.Errorf("read chart %s: %w", c.dir, err)
		}
	}
	for _, dependency := range c.fetched {
		subchart, err := dependency.fresh()
		if err != nil {
			return nil, err
		}
		loaded.AddDependency(subchart)
	}
	return loaded, nil
}

func loadChart(ctx context.Context, content *source.Content, fetch fetchFunc, depth int) (*chartFiles, error) {
	if depth > maxChartDepth {
		return nil, manifest.TooMany("nested chart dependencies", maxChartDepth)
	}
	files, err := readChart(content)
	if err == nil {
		files, err = source.UnpackWithin(files, isPackagedSubchart)
	}
	if err != nil {
		return nil, err
	}
	c, vetter := &chartFiles{dir: content.Dir}, &manifest.Vetter{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data := bytes.TrimPrefix(files[name], []byte("\ufeff"))
		parsed := slices.Contains([]string{"values.yaml", "Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock"}, path.Base(name))
		if parsed || strings.Contains("/"+name, "/templates/") {
			if text, err := manifest.Text(name, files[name]); err == nil {
				data = []byte(text)
			}
		}
		if parsed {
			if err := vetter.Vet(filepath.Join(content.Dir, name), string(data)); err != nil {
				return nil, err
			}
		}
		c.files = append(c.files, archive.BufferedFile{Name: name, Data: data})
	}
	loaded, err := c.fresh()
	if err != nil {
		return nil, err
	}
	c.unused = loaded
	missing := missingDependencies(loaded)
	c.fetched = make([]*chartFiles, len(missing))
	var group errgroup.Group
	for i, wanted := range missing {
		group.Go(func() error {
			found, err := findDependency(ctx, content, fetch, wanted)
			if err == nil {
				c.fetched[i], err = loadChart(ctx, found, fetch, depth+1)
			}
			if err != nil {
				return fmt.Errorf("dependency %s of chart %s: %w", wanted.Name, loaded.Name(), err)
			}
			return nil
		})
	}
	return c, group.Wait()
}

// isPackagedSubchart matches the archives that Helm would unpack, each with a limit of its own.
var isPackagedSubchart = regexp.MustCompile(`^(charts/[^/_.][^/]*/)*charts/[^/_.][^/]*\.tgz$`).MatchString

// readChart returns the files that .helmignore leaves.
func readChart(content *source.Content) (map[string][]byte, error) {
	patterns := content.Files[path.Join(content.Path, ignore.HelmIgnore)]
	if content.Dir != "" {
		patterns, _ = os.ReadFile(filepath.Join(content.Dir, ignore.HelmIgnore))
	}
	rules, err := ignore.Parse(bytes.NewReader(patterns))
	if err != nil {
		return nil, &manifest.Error{File: ignore.HelmIgnore, Err: err}
	}
	rules.AddDefaults()
	files := map[string][]byte{}
	if content.Dir == "" {
		for name, data := range content.Files {
			// Patterns such as "*.tgz" have done their work on a chart that is packaged already.
			if rest, inside := source.Within(content.Path, name); inside && (strings.HasPrefix(rest, "charts/") || !ignored(rules, rest, false)) {
				files[rest] = data
			}
		}
		return files, nil
	}
	tree, err := manifest.OpenTree(content.Dir)
	if err != nil {
		return nil, err
	}
	entries, err := tree.Walk(tree.Root(), source.MaxUnpacked, func(name string, info fs.FileInfo) bool { return name == ".git" || rules.Ignore(name, info) })
	for _, entry := range entries {
		if err == nil {
			files[entry.Name], err = os.ReadFile(entry.Path)
		}
	}
	if err != nil {
		return nil, manifest.Under(content.Dir, err)
	}
	return files, nil
}

func ignored(rules *ignore.Rules, name string, folder bool) bool {
	return name != "." && (rules.Ignore(name, entryKind{folder: folder}) || ignored(rules, path.Dir(name), true))
}

// entryKind answers the one question that the rules ask about a file.
type entryKind struct {
	fs.FileInfo
	folder bool
}

func (e entryKind) IsDir() bool { return e.folder }
