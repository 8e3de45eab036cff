package ui_test

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/render"
	"landfall.dev/landfall/internal/source"
	tc "landfall.dev/landfall/internal/testcluster"
	"landfall.dev/landfall/internal/ui"
	"landfall.dev/landfall/watch"
)

func TestMain(m *testing.M) { os.Exit(tc.Main(m)) }

func serve(t *testing.T, s tc.Space) (address string, stop func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	ready := make(chan string)
	go func() {
		defer close(ready)
		if err := ui.Serve(ctx, listener, ui.Options{Client: s.Client, Namespace: s.Name, Only: true}, func(address string) { ready <- address }); err != nil {
			t.Error(err)
		}
	}()
	return <-ready, stop
}

// populate makes a healthy release, and one whose Job fails with a password and markup in its log.
func populate(s tc.Space) {
	apply := func(name string, manifests ...string) {
		r := release.Release{
			Name:      name,
			Namespace: s.Name,
			Client:    s.Client,
			Watcher:   watch.On(s.Client, watch.Options{}),
			Options:   release.Options{NoRollback: true},
		}
		if _, err := r.Apply(s.T.Context(), func() (*render.Loaded, error) {
			return render.Load(s.T.Context(), render.Input{Content: source.Single("app.yaml", []byte(strings.Join(manifests, "")))})
		}); err != nil {
			s.T.Fatal(err)
		}
	}
	secret := "---\napiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: planted-MARKER-1}\n"
	apply("catalog", tc.Workload("Deployment", "web", tc.Image, "1"))
	apply("shop", secret, tc.ConfigMap("settings", "before"))
	apply(
		"shop",
		strings.Replace(secret, "-1", "-2", 1),
		tc.ConfigMap("settings", "after"),
		strings.ReplaceAll(tc.Job("migrate", 1, ""), "last words", "<img src=x> planted-MARKER-2"),
	)
}

func TestOnlyTheTokenAndTheRightHostGetAnAnswer(t *testing.T) {
	s := tc.NewSpace(t)
	populate(s)
	address, _ := serve(t, s)
	ask := func(method, url, host string) (int, string) {
		request, _ := http.NewRequest(method, url, nil)
		request.Host = host
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		body, _ := io.ReadAll(response.Body)
		return response.StatusCode, string(body)
	}
	root := address[:strings.LastIndex(strings.TrimSuffix(address, "/"), "/")]
	for _, c := range []struct {
		method, url, host string
		want              int
	}{
		{"GET", address, "", 200}, {"GET", root + "/", "", 401}, {"GET", root + "/api/rows", "", 401}, {"GET", root + "/wrong/api/rows", "", 401},
		{"GET", address, "evil.example:80", 403}, {"POST", address + "api/rows", "", 405}, {"GET", address + "api/releases/default/shop", "", 404},
	} {
		if got, _ := ask(c.method, c.url, c.host); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
	var detail string
	tc.Soon(func() bool {
		_, detail = ask("GET", address+"api/releases/"+s.Name+"/shop", "")
		return strings.Contains(detail, "exited with code")
	})
	_, diff := ask("GET", address+"api/releases/"+s.Name+"/shop/diff?from=1&to=2", "")
	if !strings.Contains(diff, "*** (after)") || !strings.Contains(detail, "***") || strings.Contains(detail+diff, "MARKER") {
		t.Error(detail, diff)
	}
}

// The script prints a line when the cluster or the server should change.
func TestInABrowser(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if _, missing := os.Stat("node_modules/playwright-core"); err != nil || missing != nil {
		t.Skip("it needs chromium on PATH, and npm ci in internal/ui")
	}
	s := tc.NewSpace(t)
	address, stop := serve(t, s)
	script := exec.Command("node", "testdata/browser.js", browser, address)
	script.Stderr = os.Stderr
	cues, _ := script.StdoutPipe()
	if err := script.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(cues); lines.Scan(); {
		map[string]func(){"populate": func() { populate(s) }, "break": func() { s.Delete("deploy/web") }, "stop": stop}[lines.Text()]()
	}
	if err := script.Wait(); err != nil {
		t.Error(err)
	}
}
