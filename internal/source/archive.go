package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"landfall.dev/landfall/internal/manifest"
)

func (s *fileSet) unpack(data []byte) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("not a gzipped tar archive: %w", err)
	}
	for archive := tar.NewReader(io.LimitReader(unzipped, 2*MaxUnpacked)); ; {
		entry, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("the archive is damaged: %w", err)
		case entry.Typeflag == tar.TypeReg:
			err = s.add(entry.Name, entry.Size, archive)
		case entry.Typeflag == tar.TypeSymlink:
			err = s.link(entry.Name, entry.Linkname)
		case entry.Typeflag == tar.TypeLink:
			err = s.link(entry.Name, strings.Repeat("../", strings.Count(path.Clean(entry.Name), "/"))+entry.Linkname)
		}
		if err != nil {
			return err
		}
	}
}

// UnpackWithin replaces each archive that is chosen by a folder with the content of its top folder, and so on within those.
// The limits hold for all together.
func UnpackWithin(files map[string][]byte, chosen func(name string) bool) (map[string][]byte, error) {
	all := newFileSet()
	for len(files) > 0 {
		found := map[string][]byte{}
		for name, data := range files {
			if !chosen(name) {
				all.files[name] = data
				continue
			}
			inner := newFileSet()
			inner.size = all.size
			if err := inner.unpack(data); err != nil {
				return nil, &manifest.Error{File: name, Err: err}
			}
			for entry, content := range inner.files {
				_, below, _ := strings.Cut(entry, "/")
				found[name+".d/"+below] = content
			}
			if all.size = inner.size + int64(len(inner.files)*len(name)); len(all.files)+len(found) > manifest.MaxFiles {
				return nil, manifest.TooMany("files", manifest.MaxFiles)
			}
		}
		files = found
	}
	return all.files, nil
}
