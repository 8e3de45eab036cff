package source

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"landfall.dev/landfall/internal/manifest"
)

// The limits on remote sources. docs/limits.md states them.
const (
	MaxDownload = 128 << 20
	MaxUnpacked = 256 << 20
	maxName     = 4096
)

// fileSet gathers the files of an archive or a commit.
type fileSet struct {
	files map[string][]byte
	links map[string]string
	// escapes are the links that lead out. They matter only within the part that is meant.
	escapes []string
	size    int64
}

func newFileSet() *fileSet { return &fileSet{files: map[string][]byte{}, links: map[string]string{}} }

func (s *fileSet) admit(name string, size int64) (string, error) {
	cleaned := path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if !fs.ValidPath(cleaned) {
		return "", fmt.Errorf("the entry %q %w", name, manifest.ErrOutside)
	} else if s.size += size + int64(len(name)); s.size > MaxUnpacked || size < 0 {
		return "", manifest.TooLarge("the unpacked size", MaxUnpacked)
	} else if len(s.files)+len(s.links) >= manifest.MaxFiles {
		return "", manifest.TooMany("files", manifest.MaxFiles)
	}
	return cleaned, nil
}

func (s *fileSet) add(name string, size int64, content io.Reader) error {
	name, err := s.admit(name, size)
	if err != nil {
		return err
	}
	s.files[name] = make([]byte, size)
	_, err = io.ReadFull(content, s.files[name])
	return err
}

func (s *fileSet) link(name, target string) error {
	name, err := s.admit(name, int64(len(target)))
	if s.links[name] = target; !path.IsAbs(target) {
		s.links[name] = path.Join(path.Dir(name), target)
	}
	return err
}

// Within returns the path of name below dir, if it is there.
func Within(dir, name string) (string, bool) {
	if dir == "." {
		return name, true
	} else if name == dir {
		return "", true
	}
	return strings.CutPrefix(name, dir+"/")
}

// content resolves the links, and finds the part that is meant.
func (s *fileSet) content(revision, within string) (*Content, error) {
	within = path.Clean(strings.TrimPrefix(within, "/"))
	if !fs.ValidPath(within) {
		return nil, fmt.Errorf("the path %q %w", within, manifest.ErrOutside)
	}
	var names []string
	if len(s.links) > 0 || within == "." {
		names = slices.Sorted(maps.Keys(s.files))
	}
	for name := range s.links {
		if err := s.follow(name, names); err != nil {
			return nil, err
		}
	}
	if len(names) > 0 && within == "." {
		// A packaged chart is one folder.
		top, _, _ := strings.Cut(names[0], "/")
		if s.files[top+"/Chart.yaml"] != nil && strings.HasPrefix(names[len(names)-1], top+"/") {
			within = top
		}
	}
	for name := range s.files {
		if _, found := Within(within, name); found {
			return &Content{Revision: revision, Files: s.files, Path: within, escapes: s.escapes}, nil
		}
	}
	return nil, fmt.Errorf("it has no file or folder %q", within)
}

func (s *fileSet) follow(link string, names []string) error {
	target := s.links[link]
	for hops := 0; s.links[target] != "" && hops < 16; hops++ {
		target = s.links[target]
	}
	if !fs.ValidPath(target) {
		s.escapes = append(s.escapes, link)
		return nil
	}
	first, _ := slices.BinarySearch(names, target)
	for _, name := range names[first:] {
		if !strings.HasPrefix(name, target) {
			break
		} else if rest, found := Within(target, name); found {
			copied, err := s.admit(path.Join(link, rest), int64(len(s.files[name])))
			if err != nil {
				return err
			}
			s.files[copied] = s.files[name]
		}
	}
	return nil
}

// At returns the content of one file or folder within c.
func (c *Content) At(within string) (*Content, error) {
	return (&fileSet{files: c.Files, escapes: c.escapes}).content(c.Revision, within)
}

// Contained returns an error if a symbolic link in the part that is meant leads out of the source.
func (c *Content) Contained() error {
	for _, link := range c.escapes {
		if _, meant := Within(c.Path, link); meant {
			return &manifest.Error{File: link, Err: fmt.Errorf("the symbolic link %w", manifest.ErrOutside)}
		}
	}
	return nil
}
