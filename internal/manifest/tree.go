package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Tree is a folder on disk that no path or symbolic link may leave.
type Tree struct{ root string }

// OpenTree returns the tree under dir.
func OpenTree(dir string) (Tree, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	return Tree{root}, err
}

// Root returns the tree's absolute path.
func (t Tree) Root() string { return t.root }

// ErrOutside refuses a path that leaves its tree.
var ErrOutside = errors.New("leads out of the source")

// Resolve follows the links in an absolute path, which must end in the tree.
func (t Tree) Resolve(name string) (string, error) {
	if !t.holds(name) {
		return "", ErrOutside
	}
	resolved, err := filepath.EvalSymlinks(name)
	if err == nil && !t.holds(resolved) {
		return "", fmt.Errorf("the symbolic link %w", ErrOutside)
	}
	return resolved, cause(err)
}

func (t Tree) holds(name string) bool {
	relative, err := filepath.Rel(t.root, name)
	return err == nil && filepath.IsLocal(relative)
}

// Entry is a file or folder that Walk found.
type Entry struct {
	// Name is the path from where the walk began, with slashes.
	Name string
	// Path is where it is on disk, with links followed.
	Path string
	Info fs.FileInfo
}

// Walk returns the files under dir, sorted, following links within the tree.
// It leaves out what skip chooses, and refuses more than limit bytes.
func (t Tree) Walk(dir string, limit int64, skip func(name string, info fs.FileInfo) bool) ([]Entry, error) {
	w := walker{tree: t, skip: skip, limit: limit}
	err := w.folder("", []string{dir})
	return w.files, err
}

type walker struct {
	tree        Tree
	skip        func(string, fs.FileInfo) bool
	files       []Entry
	seen        int
	size, limit int64
}

// folder walks the last of parents.
func (w *walker) folder(name string, parents []string) error {
	dir := parents[len(parents)-1]
	children, err := os.ReadDir(dir)
	if err != nil {
		return &Error{File: name, Err: cause(err)}
	}
	if w.seen += len(children); w.seen > MaxFiles {
		return TooMany("files", MaxFiles)
	}
	for _, child := range children {
		if err := w.visit(Entry{Name: path.Join(name, child.Name()), Path: filepath.Join(dir, child.Name())}, parents); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) visit(entry Entry, parents []string) (err error) {
	if entry.Info, err = os.Lstat(entry.Path); err != nil {
		return &Error{File: entry.Name, Err: cause(err)}
	}
	isLink := entry.Info.Mode()&fs.ModeSymlink != 0
	if isLink {
		if target, err := os.Stat(entry.Path); err == nil {
			entry.Info = target
		}
	}
	if w.skip(entry.Name, entry.Info) {
		return nil
	}
	if isLink {
		if entry.Path, err = w.tree.Resolve(entry.Path); err != nil {
			return &Error{File: entry.Name, Err: err}
		}
	}
	switch {
	case slices.Contains(parents, entry.Path):
		return &Error{File: entry.Name, Err: errors.New("the symbolic link makes a loop")}
	case entry.Info.IsDir():
		return w.folder(entry.Name, append(parents, entry.Path))
	case !entry.Info.Mode().IsRegular():
		return &Error{File: entry.Name, Err: errors.New("not a regular file")}
	}
	if w.size += entry.Info.Size(); w.size > w.limit {
		return &Error{File: entry.Name, Err: TooLarge("the size of the files", w.limit)}
	}
	w.files = append(w.files, entry)
	return nil
}

// cause drops the path from an error, for callers that name it as the user does.
func cause(err error) error {
	if failed, is := errors.AsType[*fs.PathError](err); is {
		return failed.Err
	}
	return err
}
