package cli_test

import (
	"context"
	"encoding/json"
	"encoding/xml"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	rbac "k8s.io/api/rbac/v1"
	"k8s.io/client-go/rest"

	"landfall.dev/landfall/internal/field"
	tc "landfall.dev/landfall/internal/testcluster"
)

func (o output) json() field.Value {
	o.t.Helper()
	var document any
	if err := json.Unmarshal([]byte(o.out), &document); err != nil {
		o.t.Fatalf("%v in %s", err, o.out)
	}
	return field.From(document)
}

func TestTheLifeOfARelease(t *testing.T) {
	s := newShell(t)
	s.run(
		0,
		"apply",
		"shop",
		s.write("app.yaml", good+tc.ConfigMap("settings", "1")),
	).has(
		"shop: revision 1, 2 changed, 0 unchanged",
		"✓ Deployment/web",
		"Healthy after",
	)
	broken := s.write("app.yaml", bad+tc.ConfigMap("settings", "1"))
	s.run(0, "plan", "shop", broken).has("~ Deployment/web", tc.MissingImage, "!settings")
	s.run(1, "plan", "shop", broken, "--exit-code")
	s.run(
		1,
		"apply",
		"shop",
		broken,
	).has(
		"✗ Deployment/web",
		"image "+tc.MissingImage+" not found",
		"Fix: push the tag",
		"app.yaml:13",
		"Rolled back to revision 1, healthy after",
		"!\x1b",
	)
	s.run(0, "history", "shop").has("Failed ", "not found", "Rollback to 1")
	s.run(0, "list").has("shop", "deployed")
	s.run(0, "status", "shop").has("revision 3", "Healthy: 2 healthy")
	s.run(0, "__complete", "status", "s").has("shop\n")
	s.run(0, "__complete", "rollback", "shop", "").has("1\n")
	s.run(0, "__complete", "status", "-n", s.Name[:7]).has(s.Name + "\n")
	s.run(0, "hibernate", "shop")
	s.run(0, "status", "shop").has("hibernated")
	s.run(0, "wake", "shop")
	s.run(2, "rollback", "shop", "7").has("no revision 7")
	s.run(0, "delete", "shop").has("Deployment/web: deleted")
	s.run(2, "delete", "shop").has("not found")
	s.run(0, "delete", "shop", "--ignore-not-found")
}

func TestJSONAndReports(t *testing.T) {
	s := newShell(t)
	s.stdin = bad
	junit, markdown := filepath.Join(s.dir, "r.xml"), filepath.Join(s.dir, "r.md")
	document := s.run(1, "apply", "shop", "-", "-o", "json", "--report", junit, "--report", markdown).json()
	first := document.At("objects").First()
	if document.At("status").Text() != "Failed" || first.At("reason").Text() != "ImageNotFound" || first.At("namespace").Text() != s.Name ||
		first.At("causes").First().At("source").Text() != "stdin:13" {
		t.Errorf("%v", document.Raw())
	}
	var suite struct {
		Failures int `xml:"failures,attr"`
	}
	if text, _ := os.ReadFile(junit); xml.Unmarshal(text, &suite) != nil || suite.Failures != 2 {
		t.Errorf("%s", text)
	}
	if text, _ := os.ReadFile(markdown); !strings.Contains(string(text), "not found") {
		t.Errorf("%s", text)
	}
	s.stdin = "a: ["
	if document := s.run(2, "apply", "shop", "-", "-o", "json").json(); !strings.Contains(document.At("error").Text(), "stdin:1") {
		t.Errorf("%v", document.Raw())
	}
}

func TestExitCodes(t *testing.T) {
	s := newShell(t)
	app := s.write("app.yaml", good)
	s.run(2, "apply", "shop").has("SOURCE is missing")
	s.run(2, "apply", "shop", app, "--timeout", "5").has("unit")
	s.run(2, "apply", "Shop!", app).has("cannot name a release")
	s.run(2, "apply", "shop", filepath.Join(s.dir, "absent.yaml")).has("absent.yaml: no such file")
	s.run(2, "apply", "shop", app, "--set", "a=b").has("not a chart")
	s.run(2, "apply", "shop", app, "-n", s.Name+"-new").has("--create-namespace")
	s.run(0, "apply", "shop", app, "-n", s.Name+"-new", "--create-namespace")
	s.Delete("ns/" + s.Name + "-new")
	s.run(
		3,
		"apply",
		"shop",
		s.write("late.yaml", good+"        envFrom: [{secretRef: {name: late}}]\n"),
		"--timeout",
		"15s",
	).has(
		"Secret late does not exist",
		"Timed out",
	)

	closed, _ := net.Listen("tcp", "127.0.0.1:0")
	_ = closed.Close()
	expired := tc.Through(t, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		tc.Refuse(w, http.StatusUnauthorized, "Unauthorized")
	})
	expired.BearerToken = "expired"
	for words, config := range map[string]*rest.Config{
		"cannot reach the cluster": {Host: "https://" + closed.Addr().String(), BearerToken: "a"},
		"may have expired":         expired,
		"cannot list resource":     tc.Restricted(t, s.Name, rbac.PolicyRule{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"get"}}),
	} {
		s.kubeconfig = tc.WriteKubeconfig(t, config)
		s.run(4, "apply", "shop", app).has(words)
		s.run(4, "status")
	}
	s.kubeconfig = s.write("empty", "")
	s.run(4, "list").has("no cluster")
}

func TestStatusAndWaitForWhatOthersApplied(t *testing.T) {
	s := newShell(t)
	needy := func(name string) string {
		return tc.Workload("Deployment", name, tc.Image, "1") + "        envFrom: [{secretRef: {name: late}}]\n"
	}
	app := s.write("app.yaml", good+needy("a")+needy("b"))
	s.run(3, "wait", "-f", app, "--timeout", "1s").has("Deployment/web", "does not exist")
	s.Put(good + needy("a") + needy("b"))
	s.run(1, "wait", "-f", app, "--patience", "8s").has("Deployment/a", "Deployment/b", "Secret late does not exist", "app.yaml:")
	s.run(0, "wait", "deploy/web")
	s.run(1, "status").has("(2 pods)", "same cause as Deployment/a")
	s.run(0, "status", "pods", "-l", "app=web").has("Pod/web-", "!late")
	s.run(1, "status", "deploy/absent").has("does not exist")
	s.run(2, "status", "absent").has("no release absent")

	ctx, stop := context.WithCancel(t.Context())
	var out transcript
	code := make(chan int)
	go func() { code <- s.start(ctx, &out, &out, "status", "deploy/a", "--watch") }()
	tc.Soon(func() bool { return strings.Contains(out.String(), "late") })
	s.Delete("deploy/a")
	if !tc.Soon(func() bool { return strings.Contains(out.String(), "✗ Deployment/a") }) {
		t.Errorf("the watch shows %s", &out)
	}
	if stop(); <-code != 0 {
		t.Error("ending a watch is a failure")
	}
}

func TestCheckNeedsNoCluster(t *testing.T) {
	t.Parallel()
	s := shell{Space: tc.Space{T: t, Name: "default"}, dir: t.TempDir(), kubeconfig: "absent"}
	s.run(1, "check", "-f", "../../diagnose/testdata/recordings/image-not-found.json").has("not found", "!ReplicaSet")
	s.run(0, "check", "-f", "../../diagnose/testdata/recordings/healthy.json")
	pod := `{"metadata":{"name":"p","namespace":"n"},"spec":{"containers":[{"name":"c"}]},"status":{"phase":"Failed","containerStatuses":[{"name":"c","state":{"terminated":{"exitCode":3}}}]}}`
	dump := s.write("dump/n/pods.json", `{"apiVersion":"v1","kind":"PodList","items":[`+pod+`]}`,
		"dump/n/p/logs.txt", "==== START logs for container c of pod n/p ====\n::error::a\x1b[2J\x07\u009bb\n==== END logs for container c of pod n/p ====\n")
	s.run(1, "check", "-f", dump).has("exited with code 3", "│ ::error::ab", "!\x1b", "!\x07")
	s.run(1, "check", "-f", dump, "-o", "json").has("!\u009b")
	s.stdin = "apiVersion: example.com/v1\nkind: Queue\nstatus: {lag: 7}\n"
	s.run(3, "check", "-f", "-")
	s.run(0, "check", "-f", "-", "--health-rules", s.write("rules.yaml", "- {apiVersion: example.com/v1, current: status.lag < 9}"))
	s.run(2, "check", "-f", "-", "--health-rules", s.write("rules.yaml", "- {apiVersion: example.com/v1, current: status.lag <}")).has("rules.yaml:1")
}

func TestTheExamplesRun(t *testing.T) {
	if os.Getenv("LANDFALL_TEST_REAL_NODES") != "" {
		t.Skip("they name images that only simulated nodes have")
	}
	s := newShell(t)
	s.run(0, "apply", "shop", "../../examples/shop")
	s.run(1, "apply", "shop", "../../examples/shop", "-f", "../../examples/broken-values.yaml").has("not found", "Rolled back")
	s.run(0, "test", "shop")
	s.run(0, "apply", "hello", "../../examples/hello.yaml")
	s.run(0, "apply", "staging", "../../examples/staging", "--health-rules", "../../examples/rules.yaml")
}
