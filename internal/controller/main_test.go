package controller_test

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"

	"landfall.dev/landfall/internal/cli"
	"landfall.dev/landfall/internal/controller"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/render"
	tc "landfall.dev/landfall/internal/testcluster"
)

func TestMain(m *testing.M) {
	render.WorkIfAsked()
	runtimelog.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	os.Exit(tc.Main(m))
}

func landfall(t testing.TB, cluster tc.Cluster, args ...string) (int, string) {
	var out strings.Builder
	code := cli.Run(t.Context(), append(append([]string{"landfall"}, args...), "--kubeconfig", cluster.Kubeconfig()), cli.Streams{Out: &out, Err: &out})
	return code, out.String()
}

// installs holds the outcome of landfall install for each cluster.
var installs sync.Map

// rig is a namespace, an account that may do anything in it, and a shard of its own.
type rig struct {
	tc.Space
	t *testing.T
}

func newRig(t *testing.T) rig {
	t.Parallel()
	return rigOn(t, tc.NewSpace(t))
}

func rigOn(t *testing.T, space tc.Space) rig {
	install, _ := installs.LoadOrStore(
		space.Cluster,
		sync.OnceValues(func() (int, string) { return landfall(t, space.Cluster, "install", "--set", "replicas=0") }),
	)
	if code, out := install.(func() (int, string))(); code != 0 {
		t.Fatal(out)
	}
	account, _ := os.ReadFile("../../examples/controller/account.yaml")
	space.Put(string(account))
	return rig{space, t}
}

// run starts a controller with no more rights than the chart gives it.
func (r rig) run(config *rest.Config, options controller.Options) (stop func()) {
	if options.Shard == "" {
		options.Shard = r.Name
	}
	options.MetricsAddress, options.Namespace, options.AllowedSources = "0", "landfall-system", []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
	if config == nil {
		config = r.ownConfig()
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := controller.Run(ctx, config, options); err != nil && ctx.Err() == nil && options.Lease == 0 {
			r.t.Error(err)
		}
	}()
	stop = func() { cancel(); <-ended }
	r.t.Cleanup(stop)
	return stop
}

func (r rig) ownConfig() *rest.Config {
	answer, err := r.Client.Send(r.t.Context(), request("POST", "/api/v1/namespaces/landfall-system/serviceaccounts/landfall/token"), map[string]any{})
	if err != nil {
		r.t.Fatal(err)
	}
	config := rest.AnonymousClientConfig(r.Config(r.t))
	config.BearerToken = field.Of(answer).At("status", "token").Text()
	return config
}

func started(t *testing.T) rig {
	r := newRig(t)
	r.run(nil, controller.Options{})
	return r
}

// put applies a resource of this shard. Spec holds entries of a flow map.
func (r rig) put(kind, name, spec string) {
	r.t.Helper()
	if !strings.Contains(spec, "serviceAccountName") || kind == "ReleaseSet" {
		spec = "serviceAccountName: deployer, " + spec
	}
	r.Put(
		fmt.Sprintf(
			"apiVersion: landfall.dev/v1alpha1\nkind: %s\nmetadata: {name: %s, labels: {landfall.dev/shard: %s}}\nspec: {%s}\n",
			kind,
			name,
			r.Name,
			spec,
		),
	)
}

func inline(manifests ...string) string {
	return "source: {inline: " + strconv.Quote(strings.Join(manifests, "")) + "}"
}

// awaitCondition waits for "status reason: message" to hold some text, at the present generation.
func (r rig) awaitCondition(ref, condition, want string) {
	r.t.Helper()
	if !tc.Soon(func() bool {
		obj := r.Get(ref)
		c := obj.Condition(condition)
		return c.At("observedGeneration").Int() == obj.At("metadata", "generation").Int() &&
			strings.Contains(c.At("status").Text()+" "+c.At("reason").Text()+": "+c.At("message").Text(), want)
	}) {
		r.t.Fatalf("%s: %s never had %q: %v", ref, condition, want, r.Get(ref).At("status").Raw())
	}
}

func (r rig) awaitReady(ref string) {
	r.t.Helper()
	r.awaitCondition(ref, "Ready", "True")
}

// expectRest fails the test if the controller goes on writing.
func (r rig) expectRest() {
	r.t.Helper()
	versions := func() string {
		return r.Get("release/app").At("metadata", "resourceVersion").Text() + fmt.Sprint(r.List("secrets", ""), r.Writes("landfall"))
	}
	time.Sleep(time.Second)
	before := versions()
	if time.Sleep(3 * time.Second); versions() != before {
		r.t.Errorf("not at rest: %s, then %s", before, versions())
	}
}

func web(version string) string    { return tc.Workload("Deployment", "web", tc.Image, version) }
func broken(version string) string { return tc.Workload("Deployment", "web", tc.MissingImage, version) }

func request(method, path string) kube.Request { return kube.Request{Method: method, Path: path} }
