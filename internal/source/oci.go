package source

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v4/pkg/helmpath"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"landfall.dev/landfall/internal/manifest"
)

const maxImageManifest = 4 << 20

func (f Fetcher) oci(ctx context.Context, spec Spec, known *Content) (*Content, error) {
	if spec.Repository != "" {
		spec.Location = strings.TrimSuffix(spec.Repository, "/") + "/" + spec.Location
	}
	if userInfo.MatchString(spec.Location) {
		return nil, errors.New("a registry's URL cannot hold credentials")
	}
	repository, err := remote.NewRepository(strings.ReplaceAll(strings.TrimPrefix(spec.Location, "oci://"), "+", "_"))
	if err != nil {
		return nil, err
	}
	repository.PlainHTTP = f.PlainHTTP
	repository.Client = &auth.Client{Client: f.client(), Cache: auth.NewCache(), Credential: f.registryCredential}
	tag, err := chooseTag(ctx, repository, spec.Version)
	if err != nil {
		return nil, err
	}
	described, body, err := repository.FetchReference(ctx, tag)
	if errors.Is(err, errdef.ErrNotFound) {
		return nil, fmt.Errorf("the registry has no version %q of it", tag)
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	revision := tag + "@" + described.Digest.String()
	if known != nil && known.Revision == revision {
		return known, nil
	} else if described.Size > maxImageManifest {
		return nil, manifest.TooLarge("the size of its manifest", maxImageManifest)
	}
	var artifact ocispec.Manifest
	data, err := content.ReadAll(body, described)
	if err := cmp.Or(err, json.Unmarshal(data, &artifact)); err != nil {
		return nil, fmt.Errorf("read its manifest: %w", err)
	}
	files := newFileSet()
	for _, layer := range artifact.Layers {
		if err := addLayer(ctx, files, repository, layer); err != nil {
			return nil, err
		}
	}
	return files.content(revision, spec.Path)
}

func chooseTag(ctx context.Context, repository *remote.Repository, wanted string) (string, error) {
	_, notRange := semver.NewConstraint(cmp.Or(wanted, "*"))
	if _, notExact := semver.StrictNewVersion(wanted); repository.Reference.Reference != "" || notExact == nil || notRange != nil {
		return cmp.Or(repository.Reference.Reference, strings.ReplaceAll(wanted, "+", "_")), nil
	}
	tags, err := registry.Tags(ctx, repository)
	if err != nil {
		return "", err
	} else if at := newest(tags, wanted); at >= 0 {
		return tags[at], nil
	} else if wanted == "" && slices.Contains(tags, "latest") {
		return "latest", nil
	}
	return "", fmt.Errorf("no tag matches %q", cmp.Or(wanted, "*"))
}

// addLayer takes the archives that Helm and Flux push, and the single files that ORAS does.
func addLayer(ctx context.Context, files *fileSet, repository *remote.Repository, layer ocispec.Descriptor) error {
	title := layer.Annotations[ocispec.AnnotationTitle]
	packed := strings.HasSuffix(layer.MediaType, "gzip") || strings.HasSuffix(title, ".tgz") || strings.HasSuffix(title, ".tar.gz")
	if !packed && title == "" || strings.Contains(layer.MediaType, "provenance") {
		return nil
	} else if layer.Size > MaxDownload {
		return manifest.TooLarge("the size", MaxDownload)
	}
	data, err := content.FetchAll(ctx, repository, layer)
	if err != nil {
		return err
	} else if packed {
		return files.unpack(data)
	}
	return files.add(title, layer.Size, bytes.NewReader(data))
}

func (f Fetcher) registryCredential(ctx context.Context, host string) (auth.Credential, error) {
	switch {
	case f.Password != "":
		return auth.Credential{Username: f.Username, Password: f.Password}, nil
	case f.DockerConfig != nil:
		given, err := credentials.NewMemoryStoreFromDockerConfig(f.DockerConfig)
		if err != nil {
			return auth.EmptyCredential, errors.New("the Docker configuration is not valid")
		}
		return credentials.Credential(given)(ctx, host)
	case f.Guard != nil:
		return auth.EmptyCredential, nil
	}
	helm, helmErr := credentials.NewStore(cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry/config.json")), credentials.StoreOptions{})
	docker, dockerErr := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err := cmp.Or(helmErr, dockerErr); err != nil {
		return auth.EmptyCredential, err
	}
	found, err := credentials.Credential(credentials.NewStoreWithFallbacks(helm, docker))(ctx, host)
	if err != nil {
		// The library's error may quote the entry.
		return found, fmt.Errorf("cannot read the stored credentials for %s: log in again", host)
	}
	return found, nil
}
