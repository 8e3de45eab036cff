package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/storage/memory"

	"landfall.dev/landfall/internal/manifest"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
)

var commitID = regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// splitGit takes "//path" and "?ref=" off a URL, as Kustomize writes them.
func splitGit(spec Spec) Spec {
	location, query, _ := strings.Cut(strings.TrimPrefix(spec.Location, "git+"), "?")
	parameters, _ := url.ParseQuery(query)
	spec.Version = cmp.Or(spec.Version, parameters.Get("ref"))
	if at := strings.LastIndex(location, "//"); at > 0 && at > strings.Index(location, "://")+2 {
		location, spec.Path = location[:at], cmp.Or(spec.Path, location[at+2:])
	}
	spec.Location = location
	return spec
}

func (f Fetcher) git(ctx context.Context, spec Spec, known *Content) (*Content, error) {
	spec = splitGit(spec)
	session, refs, err := f.connect(ctx, spec.Location)
	if err != nil {
		return nil, err
	}
	defer func() { _ = session.Close() }()
	request := packp.NewUploadPackRequest()
	commit := resolve(refs, spec.Version)
	anyCommit := refs.Capabilities.Supports(capability.AllowReachableSHA1InWant) && len(commit) == 40
	tips := slices.Concat(slices.Collect(maps.Values(refs.References)), slices.Collect(maps.Values(refs.Peeled)))
	if refs.Head != nil {
		tips = append(tips, *refs.Head)
	}
	switch {
	case commit == "":
		return nil, fmt.Errorf("no branch, tag or commit matches %q", cmp.Or(spec.Version, "HEAD"))
	case known != nil && strings.HasPrefix(known.Revision, commit):
		return known, nil
	case anyCommit || slices.Contains(tips, plumbing.NewHash(commit)):
		request.Wants = []plumbing.Hash{plumbing.NewHash(commit)}
		for name, peeled := range refs.Peeled {
			if peeled.String() == commit {
				request.Wants[0] = refs.References[name]
			}
		}
		if refs.Capabilities.Supports(capability.Shallow) {
			request.Depth = packp.DepthCommits(1)
			_ = request.Capabilities.Set(capability.Shallow) // it takes no argument
		}
	default:
		request.Wants = slices.Collect(maps.Values(refs.References))
	}
	objects, err := receive(ctx, session, request)
	if err != nil {
		return nil, err
	}
	for id := range objects.Commits {
		if strings.HasPrefix(id.String(), commit) {
			return checkOut(objects, id, spec.Path)
		}
	}
	return nil, fmt.Errorf("no branch, tag or commit matches %q", spec.Version)
}

// resolve returns the commit, or the start of the commit, that a name stands for.
func resolve(refs *packp.AdvRefs, name string) string {
	if name == "" && refs.Head != nil {
		return refs.Head.String()
	}
	var tags []string
	for ref := range refs.References {
		if tag, is := strings.CutPrefix(ref, "refs/tags/"); is {
			tags = append(tags, tag)
		}
	}
	candidates := []string{name, "refs/tags/" + name, "refs/heads/" + name}
	if at := newest(tags, name); at >= 0 && !commitID.MatchString(name) {
		candidates = append(candidates, "refs/tags/"+tags[at])
	}
	for _, ref := range candidates {
		if id := cmp.Or(refs.Peeled[ref], refs.References[ref]); !id.IsZero() {
			return id.String()
		}
	}
	return commitID.FindString(name)
}

func checkOut(objects *memory.Storage, id plumbing.Hash, within string) (*Content, error) {
	commit, err := gitobject.GetCommit(objects, id)
	if err != nil {
		return nil, err
	}
	root, err := commit.Tree()
	if err != nil {
		return nil, err
	}
	files := newFileSet()
	// Folders count too: a few trees that name each other many times make billions.
	for walker, seen := gitobject.NewTreeWalker(root, true, nil), 0; seen <= manifest.MaxFiles; seen++ {
		name, entry, err := walker.Next()
		if errors.Is(err, io.EOF) {
			return files.content(id.String(), within)
		} else if err == nil && entry.Mode.IsFile() {
			err = addBlob(files, objects, name, entry)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, manifest.TooMany("files", manifest.MaxFiles)
}

func addBlob(files *fileSet, objects *memory.Storage, name string, entry gitobject.TreeEntry) error {
	blob, err := objects.EncodedObject(plumbing.BlobObject, entry.Hash)
	if err != nil {
		return err
	}
	content, _ := blob.Reader() // it is in memory
	if entry.Mode == filemode.Symlink {
		target, _ := io.ReadAll(io.LimitReader(content, maxName))
		return files.link(name, string(target))
	}
	return files.add(name, blob.Size(), content)
}
