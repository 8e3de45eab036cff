// Package source fetches what a release is made from. Whatever is remote stays in memory.
package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"landfall.dev/landfall/internal/manifest"
)

// Spec says where a source is.
type Spec struct {
	// Location is a path, "-", a URL, or the name of a chart.
	Location string
	// Repository is the URL of the chart repository that holds Location.
	Repository string
	// Version is a chart's version or range, an OCI tag, or a Git branch, tag, range or commit.
	Version string
	// Path is the folder or file within a repository or artifact.
	Path string
	// Git says that Location is a Git repository, whatever it looks like.
	Git bool
}

// Content is a fetched source: a folder on disk, or files in memory. It must not be changed.
type Content struct {
	// Revision is the commit, digest or version that was fetched.
	Revision string
	// Dir is set for a local folder.
	Dir string
	// Files are by slash-separated path, and Path is the file or folder among them that is meant.
	Files map[string][]byte
	Path  string

	escapes []string
}

// Single returns the content of one manifest.
func Single(name string, data []byte) *Content {
	return &Content{Files: map[string][]byte{name: data}, Path: name}
}

// Fetcher fetches sources. The zero value acts for the user of this machine, with their credentials.
type Fetcher struct {
	// Guard, if set, confines the fetcher: no local files, programs or stored credentials.
	Guard *Guard
	// Credentials are sent to the host of the source, and to no other.
	Credentials
	PlainHTTP bool
	Stdin     io.Reader
}

// Credentials open one source.
type Credentials struct {
	Username, Password string
	// CA holds further certificates to trust, and DockerConfig the text of a Docker config.json.
	CA, DockerConfig []byte
	// Identity is an SSH private key, which needs KnownHosts.
	Identity, KnownHosts []byte
}

var (
	gitLocation = regexp.MustCompile(`^(git\+\w+://|ssh://|[\w.-]+@[\w.-]+:|https?://.*\.git($|//|\?))`)
	userInfo    = regexp.MustCompile(`://[^\s/]*@|://[^\s/:]+:[^\s]*@`)
	urlQuery    = regexp.MustCompile(`(://[^\s?"]+)\?[^\s"]*`)
)

// Redact removes passwords and tokens from the URLs in a text.
func Redact(text string) string {
	return urlQuery.ReplaceAllString(userInfo.ReplaceAllString(text, "://"), "$1")
}

// FetchError says why a remote source could not be had, with no credentials in it.
type FetchError struct{ text string }

func (e *FetchError) Error() string { return e.text }

// Fetch returns a source's content. If known has the revision that is current, it is returned as it is.
func (f Fetcher) Fetch(ctx context.Context, spec Spec, known *Content) (*Content, error) {
	remote := f.remote(spec)
	if remote == nil {
		return f.local(spec)
	}
	ctx, done := context.WithCancel(ctx)
	defer done()
	content, err := remote(ctx, spec, known)
	if err != nil {
		return nil, &FetchError{Redact(fmt.Sprintf("fetch %s: %v", Redact(spec.Location), err))}
	}
	return content, nil
}

func (f Fetcher) remote(spec Spec) func(context.Context, Spec, *Content) (*Content, error) {
	switch {
	case strings.HasPrefix(spec.Location, "oci://") || strings.HasPrefix(spec.Repository, "oci://"):
		return f.oci
	case spec.Repository != "":
		return f.chart
	case spec.Git || gitLocation.MatchString(spec.Location):
		return f.git
	case strings.HasPrefix(spec.Location, "https://") || strings.HasPrefix(spec.Location, "http://"):
		return f.file
	}
	if _, err := os.Stat(spec.Location); err != nil && f.Guard == nil {
		if alias, _, found := strings.Cut(spec.Location, "/"); found && knownRepository(alias) != nil {
			return f.chart
		}
	}
	return nil
}

func (f Fetcher) local(spec Spec) (*Content, error) {
	if f.Guard != nil {
		return nil, fmt.Errorf("%s is not the URL of a source", Redact(spec.Location))
	} else if strings.Contains(spec.Location, "://") {
		return nil, fmt.Errorf("%s: a source's URL starts with https://, oci://, ssh:// or git+https://", Redact(spec.Location))
	}
	name := spec.Location
	if spec.Path != "" {
		name = filepath.Join(name, spec.Path)
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return &Content{Dir: name}, nil
	} else if base := filepath.Base(name); err == nil && (base == "kustomization.yaml" || base == "Chart.yaml") {
		return &Content{Dir: filepath.Dir(name)}, nil
	}
	file, err := manifest.ReadFile(name, f.Stdin, manifest.MaxSize)
	if err != nil {
		return nil, err
	}
	return open(file.Name, file.Data, "")
}

func (f Fetcher) file(ctx context.Context, spec Spec, _ *Content) (*Content, error) {
	address, err := url.Parse(spec.Location)
	if err != nil {
		return nil, errors.New("not a valid URL")
	}
	data, err := f.download(ctx, address, address)
	if err != nil {
		return nil, err
	}
	return open(path.Base(address.Path), data, spec.Path)
}

func open(name string, data []byte, within string) (*Content, error) {
	if !strings.HasSuffix(name, ".tgz") && !strings.HasSuffix(name, ".tar.gz") {
		return Single(name, data), nil
	}
	files := newFileSet()
	if err := files.unpack(data); err != nil {
		return nil, &manifest.Error{File: name, Err: err}
	}
	return files.content("", within)
}
