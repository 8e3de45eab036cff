package render

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/parallel"
	"landfall.dev/landfall/internal/source"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// building serialises builds, because Kustomize keeps its schema in globals.
var building = make(chan struct{}, 1)

func kustomize(content *source.Content, confined bool, reader manifest.Reader) ([]manifest.Document, error) {
	files, dir, shown := &kustomizeFiles{FileSystem: filesys.MakeFsOnDisk(), confined: confined, onDisk: content.Dir != ""}, content.Dir, content.Dir
	if dir == "" {
		files.FileSystem, dir, shown = filesys.MakeFsInMemory(), path.Join("/", content.Path), content.Path
		for name, data := range content.Files {
			_ = files.WriteFile("/"+name, data) // it refuses odd names, and a build that needs one says so
		}
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	building <- struct{}{}
	defer func() { <-building }()
	built, err := krusty.MakeKustomizer(options).Run(files, dir)
	if files.refusal != nil {
		return nil, files.refusal
	} else if err != nil {
		return nil, fmt.Errorf("build %s: %s", shown, source.Redact(err.Error()))
	}
	rendered, err := parallel.Map(built.Resources(), func(r *resource.Resource) (manifest.File, error) {
		data, err := r.MarshalJSON()
		return manifest.File{Name: filepath.Join(shown, kustomizationNames[0]), Data: data, Rendered: true}, err
	})
	if err != nil {
		return nil, fmt.Errorf("build %s: %w", shown, err)
	}
	return reader.ParseFiles(rendered)
}

// kustomizeFiles decodes files as editors save them, and keeps a confined build from fetching.
type kustomizeFiles struct {
	filesys.FileSystem
	confined, onDisk bool
	vetter           manifest.Vetter
	refusal          error
}

func (f *kustomizeFiles) ReadFile(name string) ([]byte, error) {
	data, err := f.read(name)
	if _, limited := errors.AsType[manifest.LimitError](err); limited {
		f.refusal = err // Kustomize would take the file for a folder
	}
	return data, err
}

func (f *kustomizeFiles) read(name string) (data []byte, err error) {
	if f.onDisk {
		if info, err := os.Stat(name); err == nil && info.Size() > manifest.MaxSize {
			return nil, &manifest.Error{File: name, Err: manifest.TooLarge("the size", manifest.MaxSize)}
		}
	}
	if data, err = f.FileSystem.ReadFile(name); err != nil {
		return nil, err
	}
	isRecipe := slices.Contains(kustomizationNames, filepath.Base(name))
	text, err := manifest.Text(name, data)
	hadMark := !strings.HasPrefix(text, string(data[:min(len(data), 1)]))
	if err == nil && (isRecipe || hadMark && manifest.HasExtension(name)) {
		data = []byte(text)
	}
	if err := f.vetter.Vet(name, string(data)); err != nil || !f.confined {
		return data, err
	}
	if remote := remoteIn(string(data), isRecipe); remote != "" {
		f.refusal = &manifest.Error{File: name, Err: fmt.Errorf("%s is remote, and the controller builds only from the source itself", source.Redact(remote))}
		return nil, f.refusal
	}
	return data, nil
}
