package source_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"

	"landfall.dev/landfall/internal/source"
)

const password = "marker-in-a-credential"

func archive(entries ...tar.Header) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	writer := tar.NewWriter(zipped)
	for _, entry := range entries {
		text := entry.Uname
		entry.Uname, entry.Size = "", max(entry.Size, int64(len(text)))
		_ = writer.WriteHeader(&entry)
		_, _ = io.WriteString(writer, text)
	}
	_ = writer.Close()
	_ = zipped.Close()
	return packed.Bytes()
}

func file(name, text string) tar.Header {
	return tar.Header{Name: name, Uname: text, Typeflag: tar.TypeReg}
}

func private(t *testing.T, inner http.Handler) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		inner.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func write(t *testing.T, variable, name, text string) {
	dir := t.TempDir()
	_ = os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)
	if variable != "DOCKER_CONFIG" {
		dir = filepath.Join(dir, name)
	}
	t.Setenv(variable, dir)
}

// expect takes the text of the file "version" in the source, or the words of an error.
func expect(t *testing.T, spec source.Spec, want string) {
	t.Helper()
	content, err := source.Fetcher{PlainHTTP: true}.Fetch(t.Context(), spec, nil)
	if err == nil {
		err = content.Contained()
	}
	if err != nil && (!strings.Contains(err.Error(), want) || len(want) < 6 || strings.Contains(err.Error(), password)) ||
		err == nil && string(content.Files[filepath.Join(content.Path, "version")]) != want {
		t.Errorf("%+v: got %v and %+v, want %q", spec, err, content, want)
	}
}

func TestRegistry(t *testing.T) {
	store := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	open := httptest.NewServer(store)
	defer open.Close()
	push := func(name, tag, mediaType string, data []byte) {
		repository, _ := remote.NewRepository(strings.TrimPrefix(open.URL, "http://") + "/" + name)
		repository.PlainHTTP = true
		layer, err := oras.PushBytes(t.Context(), repository, mediaType, data)
		packed, packErr := oras.PackManifest(
			t.Context(),
			repository,
			oras.PackManifestVersion1_1,
			"application/vnd.test",
			oras.PackManifestOptions{Layers: []ocispec.Descriptor{layer}},
		)
		if err := errors.Join(err, packErr, repository.Tag(t.Context(), packed, tag)); err != nil {
			t.Fatal(err)
		}
	}
	for _, version := range []string{"1.0.0", "1.1.0_b7", "2.0.0", "3.0.0-rc.1"} {
		push("shop", version, "application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive(file("shop/Chart.yaml", "a"), file("shop/version", version[:5])))
	}
	push("plain", "latest", "application/vnd.cncf.flux.content.v1.tar+gzip", archive(file("./prod/version", "flux")))
	host := strings.TrimPrefix(private(t, store), "http://")
	write(t, "HELM_REGISTRY_CONFIG", "config.json", "{}")
	write(t, "DOCKER_CONFIG", "config.json", fmt.Sprintf(`{"auths":{%q:{"username":"u","password":%q}}}`, host, password))
	for version, want := range map[string]string{"": "2.0.0", "1.0.0": "1.0.0", "^1": "1.1.0", "1.1.0+b7": "1.1.0", "9.0.0": "has no version"} {
		expect(t, source.Spec{Location: "oci://" + host + "/shop", Version: version}, want)
	}
	expect(t, source.Spec{Location: "oci://" + host + "/plain", Path: "prod"}, "flux")
	expect(t, source.Spec{Location: "oci://u:" + password + "@" + host + "/plain"}, "cannot hold credentials")
}

func TestChartRepositoriesAndArchives(t *testing.T) {
	files := map[string][]byte{
		"/index.yaml": []byte("entries:\n  shop:\n  - {version: 1.0.0, urls: [one.tgz]}\n  - {version: 2.0.0, urls: [one.tgz], digest: abc}\n"),
		"/one.tgz": archive(
			file("shop/Chart.yaml", "a"),
			file("shop/real", "1.0.0"),
			tar.Header{Name: "shop/version", Typeflag: tar.TypeSymlink, Linkname: "real"},
		),
		"/escape.tgz":   archive(file("../version", "a")),
		"/absolute.tgz": archive(file("a", "a"), tar.Header{Name: "version", Typeflag: tar.TypeSymlink, Linkname: "/etc/hostname"}),
		"/bomb.tgz":     archive(tar.Header{Name: "version", Typeflag: tar.TypeReg, Size: 1 << 32}),
	}
	address := private(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if files[r.URL.Path] == nil {
			http.NotFound(w, r)
		}
		_, _ = w.Write(files[r.URL.Path])
	}))
	write(
		t,
		"HELM_REPOSITORY_CONFIG",
		"repositories.yaml",
		fmt.Sprintf("repositories:\n- {name: ours, url: %q, username: u, password: %s}\n", address, password),
	)
	expect(t, source.Spec{Location: "ours/shop", Version: "<2"}, "1.0.0")
	expect(t, source.Spec{Location: "shop", Repository: address}, "does not have the digest")
	expect(t, source.Spec{Location: "ours/other"}, "no such chart")
	for name, want := range map[string]string{"one.tgz": "1.0.0", "escape.tgz": "leads out", "absolute.tgz": "leads out", "bomb.tgz": "over the limit", "absent.yaml?token=" + password: "404 Not Found"} {
		expect(t, source.Spec{Location: strings.Replace(address, "://", "://u:"+password+"@", 1) + "/" + name}, want)
	}
}

// The lookup and the dialer are fakes, so nothing is sent.
func TestTheGuardRefusesBeforeItDials(t *testing.T) {
	for address, refused := range map[string]bool{
		"127.0.0.1": true, "::1": true, "169.254.169.254": true, "::ffff:127.0.0.1": true, "fe80::1": true, "0.0.0.0": true, "fd00:ec2::254": true,
		"127.0.0.9": false, "10.0.0.1": false, "192.0.2.1": false,
	} {
		var dialed []string
		guard := &source.Guard{
			Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.9/32")},
			Lookup: func(context.Context, string, string) ([]netip.Addr, error) {
				return []netip.Addr{netip.MustParseAddr(address)}, nil
			},
			Dial: func(_ context.Context, _, address string) (net.Conn, error) {
				dialed = append(dialed, address)
				return nil, errors.New("fake dialer")
			},
		}
		specs := []source.Spec{
			{Location: "https://source.invalid/a", Git: true},
			{Location: "oci://source.invalid/a:1"},
			{Location: "a", Repository: "https://source.invalid"},
		}
		for _, spec := range specs {
			_, err := (source.Fetcher{Guard: guard}).Fetch(t.Context(), spec, nil)
			if err == nil || strings.Contains(err.Error(), "--allow-source-cidr") != refused {
				t.Errorf("%s at %s: %v", spec.Location, address, err)
			}
		}
		if (len(dialed) == 0) != refused {
			t.Errorf("%s: dialed %v", address, dialed)
		}
	}
	for _, spec := range []source.Spec{{Location: t.TempDir()}, {Location: t.TempDir(), Git: true}, {Location: "file://" + t.TempDir(), Git: true}, {Location: "-"}} {
		if _, err := (source.Fetcher{Guard: &source.Guard{}}).Fetch(t.Context(), spec, nil); err == nil || !strings.Contains(err.Error(), "URL") {
			t.Errorf("%+v: %v", spec, err)
		}
	}
}

func FuzzArchive(f *testing.F) {
	f.Add("a/b", "c", "a")
	f.Add("a/../../b", "d/e", "../..")
	f.Fuzz(func(t *testing.T, name, link, target string) {
		path := filepath.Join(t.TempDir(), "a.tgz")
		_ = os.WriteFile(path, archive(file(name, "x"), tar.Header{Name: link, Typeflag: tar.TypeSymlink, Linkname: target}), 0o600)
		if content, err := (source.Fetcher{}).Fetch(t.Context(), source.Spec{Location: path}, nil); err == nil {
			for name := range content.Files {
				if !filepath.IsLocal(name) {
					t.Errorf("%q leads out", name)
				}
			}
		}
	})
}

func TestEveryLayoutOfAnIndexIsRead(t *testing.T) {
	var index string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/index.yaml" {
			_, _ = io.WriteString(w, index)
		} else {
			_, _ = w.Write(archive(file("version", r.URL.Path[1:])))
		}
	}))
	defer server.Close()
	for _, index = range []string{
		"apiVersion: v1\nentries:\n  a:\n  - description: |\n      shop:\n\n      text\n    urls: [no]\n  shop:\n  - version: 1.0.0\n    urls:\n    - yes\n  z:\n  - {}\ngenerated: now\n",
		"\ufeffentries:\r\n# ours\r\n    \"shop\":\r\n        - version: 1.0.0\r\n          urls: [yes]\r\n    z: []\r\n",
		"entries:\n  a:\n  - urls: &id001\n    - yes\n  shop:\n  - version: 1.0.0\n    urls: *id001\n",
		`{"entries": {"a": [], "shop": [{"version": "1.0.0", "urls": ["yes"]}]}}`,
	} {
		expect(t, source.Spec{Location: "shop", Repository: server.URL}, "yes")
	}
}
