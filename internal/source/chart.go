package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/helmpath"
)

// repository is an entry of Helm's repositories.yaml.
type repository struct {
	Name, URL, Username, Password string
	CAFile                        string `yaml:"caFile"`
}

func knownRepository(nameOrURL string) *repository {
	data, _ := os.ReadFile(cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml")))
	var file struct{ Repositories []repository }
	_ = yaml.Unmarshal(data, &file) // without it, no repository is known
	for _, entry := range file.Repositories {
		if entry.Name == nameOrURL || strings.TrimSuffix(entry.URL, "/") == strings.TrimSuffix(nameOrURL, "/") {
			return &entry
		}
	}
	return nil
}

func (f Fetcher) chart(ctx context.Context, spec Spec, known *Content) (*Content, error) {
	if spec.Repository == "" {
		spec.Repository, spec.Location, _ = strings.Cut(spec.Location, "/")
	}
	if f.Guard == nil {
		if stored := knownRepository(strings.TrimPrefix(strings.TrimPrefix(spec.Repository, "@"), "alias:")); stored != nil {
			spec.Repository, f.Username, f.Password = stored.URL, cmp.Or(f.Username, stored.Username), cmp.Or(f.Password, stored.Password)
			authority, _ := os.ReadFile(stored.CAFile)
			f.CA = slices.Concat(f.CA, authority)
		}
	}
	base, err := url.Parse(spec.Repository)
	if err != nil || base.Host == "" {
		return nil, fmt.Errorf("%s is neither a repository's URL nor one that Helm knows", spec.Repository)
	}
	chosen, err := f.findChart(ctx, base, spec)
	if err != nil {
		return nil, err
	} else if known != nil && known.Revision == chosen.Version {
		return known, nil
	}
	address, err := base.JoinPath("index.yaml").Parse(chosen.URLs[0])
	if err != nil {
		return nil, errors.New("the index gives no valid URL for it")
	} else if address.Scheme == "oci" {
		return Fetcher{Guard: f.Guard, PlainHTTP: f.PlainHTTP}.oci(ctx, Spec{Location: address.String()}, nil)
	}
	data, err := f.download(ctx, address, base)
	if err != nil {
		return nil, err
	} else if want := strings.TrimPrefix(chosen.Digest, "sha256:"); want != "" && want != fmt.Sprintf("%x", sha256.Sum256(data)) {
		return nil, errors.New("the archive does not have the digest that the index gives")
	}
	files := newFileSet()
	if err := files.unpack(data); err != nil {
		return nil, err
	}
	return files.content(chosen.Version, "")
}

func (f Fetcher) findChart(ctx context.Context, base *url.URL, spec Spec) (chartVersion, error) {
	data, err := f.download(ctx, base.JoinPath("index.yaml"), base)
	if err != nil {
		return chartVersion{}, err
	}
	index, err := readIndex(data, spec.Location)
	if err != nil {
		return chartVersion{}, fmt.Errorf("read index.yaml: %w", err)
	}
	var versions []string
	entries := slices.DeleteFunc(index, func(entry chartVersion) bool { return len(entry.URLs) == 0 })
	for _, entry := range entries {
		versions = append(versions, entry.Version)
	}
	if len(versions) == 0 {
		return chartVersion{}, fmt.Errorf("%s has no such chart", base)
	}
	at := newest(versions, spec.Version)
	if at < 0 {
		return chartVersion{}, fmt.Errorf("no version matches %q", cmp.Or(spec.Version, "*"))
	}
	return entries[at], nil
}

// newest returns the index of the version named, or else of the highest in that range, or -1.
func newest(versions []string, wanted string) int {
	at := slices.Index(versions, wanted)
	allowed, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if at >= 0 || err != nil {
		return at
	}
	var best *semver.Version
	for i, text := range versions {
		// An OCI tag has "_" for "+".
		version, err := semver.NewVersion(strings.ReplaceAll(text, "_", "+"))
		if err == nil && strings.Contains(text, ".") && allowed.Check(version) && (best == nil || version.GreaterThan(best)) {
			best, at = version, i
		}
	}
	return at
}
