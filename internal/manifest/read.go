package manifest

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Stdin is the File of objects that came from standard input.
const Stdin = "stdin"

// Read returns the objects in a file, in a folder and its subfolders, or for "-" on standard input.
func (r Reader) Read(path string, stdin io.Reader) ([]Document, error) {
	if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
		file, err := ReadFile(path, stdin, MaxSize)
		if err != nil {
			return nil, err
		}
		return r.ParseFiles([]File{file})
	}
	tree, err := OpenTree(path)
	if err != nil {
		return nil, err
	}
	files, err := tree.Manifests(tree.Root(), path)
	if err != nil {
		return nil, err
	}
	return r.ParseFiles(files)
}

// ReadFile reads a file or pipe, or for "-" standard input, of up to limit bytes.
func ReadFile(path string, stdin io.Reader, limit int64) (File, error) {
	file, input := File{Name: Stdin}, stdin
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return File{}, &Error{File: path, Err: cause(err)}
		}
		defer func() { _ = opened.Close() }()
		if info, err := opened.Stat(); err == nil && info.Size() > limit {
			return File{}, &Error{File: path, Err: TooLarge("the size", limit)}
		}
		file.Name, input = path, opened
	} else if stdin == nil {
		return File{}, errors.New("there is no standard input to read")
	}
	var err error
	if file.Data, err = io.ReadAll(Limit(input, limit)); err != nil {
		return File{}, &Error{File: file.Name, Err: cause(err)}
	}
	return file, nil
}

// Manifests reads the YAML and JSON files under dir, which the user knows as shown.
func (t Tree) Manifests(dir, shown string) ([]File, error) {
	entries, err := t.Walk(dir, MaxSize, func(name string, info fs.FileInfo) bool {
		return strings.HasPrefix(path.Base(name), ".") || !info.IsDir() && !HasExtension(name)
	})
	if err != nil {
		return nil, Under(shown, err)
	}
	var files []File
	read := map[string]bool{}
	for _, entry := range entries {
		if read[entry.Path] {
			continue // a link to a file that the folder holds anyway
		}
		read[entry.Path] = true
		file := File{Name: filepath.Join(shown, entry.Name), Optional: true}
		if err := RefuseRecipe(path.Base(entry.Name)); err != nil {
			return nil, &Error{File: file.Name, Err: err}
		}
		if file.Data, err = os.ReadFile(entry.Path); err != nil {
			return nil, &Error{File: file.Name, Err: cause(err)}
		}
		files = append(files, file)
	}
	return files, nil
}

// Under puts dir before the file that an error of Walk names.
func Under(dir string, err error) error {
	if located, is := errors.AsType[*Error](err); is {
		return &Error{File: filepath.Join(dir, located.File), Line: located.Line, Err: located.Err}
	}
	return &Error{File: dir, Err: err}
}

// HasExtension reports whether a file is named as YAML or JSON.
func HasExtension(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}

// RefuseRecipe keeps patches and templates from being taken for whole objects.
func RefuseRecipe(name string) error {
	switch name {
	case "Chart.yaml":
		return errors.New("this folder is a chart, not plain manifests: apply it as a source of its own")
	case "kustomization.yaml", "kustomization.yml":
		return errors.New("this is a Kustomize folder, not plain manifests: apply it as a source of its own")
	}
	return nil
}
