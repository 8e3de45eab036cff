package testcluster

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
)

// Images that behave alike on the sandbox's nodes and on a real one that has a local registry of busybox.
const (
	Image        = "localhost:5000/box:1"
	MissingImage = "localhost:5000/missing:v2"
)

// Workload returns a manifest of a Deployment or StatefulSet whose pods get ready. Version sets revisions apart.
func Workload(kind, name, image, version string) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: %s
metadata: {name: %s}
spec:
  selector: {matchLabels: {app: %[2]s}}
  template:
    metadata: {labels: {app: %[2]s, version: %[4]q}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
      - name: app
        image: %[3]s
        command: [sleep, "100000"]
        readinessProbe: {exec: {command: ["true"]}, periodSeconds: 15}
`, kind, name, image, version)
}

// ConfigMap returns a manifest of a ConfigMap with the one key "value".
func ConfigMap(name, value string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {value: %q}\n", name, value)
}

// Claim returns a manifest of a claim that nothing waits for.
func Claim(name string) string {
	return "---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: " + name + ", annotations: {landfall.dev/wait: \"false\"}}\nspec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}\n"
}

// Job returns a manifest of a Job that exits with a code. Annotations are entries of a flow map.
func Job(name string, exit int, annotations string) string {
	return fmt.Sprintf(`---
apiVersion: batch/v1
kind: Job
metadata: {name: %s, annotations: {%s}}
spec:
  backoffLimit: 0
  template:
    metadata: {annotations: {sandbox.landfall.dev/job: '{exit: %d, log: last words}'}}
    spec:
      restartPolicy: Never
      containers: [{name: job, image: %q, command: [sh, -c, "echo last words; exit %[3]d"]}]
`, name, annotations, exit, Image)
}

// Space is one namespace, read and changed as a user would by hand. Objects are named as for kubectl: "deploy/web".
type Space struct {
	T      testing.TB
	Name   string
	Client *kube.Client
	Cluster
}

// NewSpace makes a namespace in the shared cluster.
func NewSpace(t testing.TB) Space { return shared().Space(t) }

// Space makes a namespace.
func (c Cluster) Space(t testing.TB) Space {
	t.Helper()
	config := c.Config(t)
	config.UserAgent = "by-hand"
	client, err := kube.New(config)
	must(t, "make client", err)
	return Space{T: t, Name: c.Namespace(t), Client: client, Cluster: c}
}

func (s Space) locate(ref string) (kube.Resource, string) {
	s.T.Helper()
	kind, name, _ := strings.Cut(ref, "/")
	api, err := s.Client.API(context.Background())
	must(s.T, "discover", err)
	resource, found := api.Named(kind)
	if !found {
		api, err = s.Client.Rediscover(context.Background())
		must(s.T, "discover", err)
		if resource, found = api.Named(kind); !found {
			s.T.Fatalf("no type %s", kind)
		}
	}
	return resource, name
}

// Get returns an object, which is absent if it does not exist.
func (s Space) Get(ref string) field.Value {
	s.T.Helper()
	resource, name := s.locate(ref)
	obj, err := s.Client.Get(context.Background(), resource, s.Name, name)
	must(s.T, "get "+ref, err)
	return field.Of(obj)
}

// List returns the objects of a type that match a label selector, and are not being deleted.
func (s Space) List(kind, selector string) (names []string) {
	s.T.Helper()
	resource, _ := s.locate(kind)
	objs, _, err := s.Client.List(context.Background(), kube.Selection{Resource: resource, Namespace: s.Name, Labels: selector}, false)
	must(s.T, "list "+kind, err)
	for _, obj := range objs {
		if obj.GetDeletionTimestamp() == nil {
			names = append(names, obj.GetName())
		}
	}
	return names
}

// Patch sends a merge patch. The reference may end in a subresource.
func (s Space) Patch(ref, patch string) {
	s.T.Helper()
	resource, name := s.locate(ref)
	_, err := s.Client.Do(
		context.Background(),
		kube.Request{Method: http.MethodPatch, Path: resource.Path(s.Name, name), ContentType: "application/merge-patch+json", Body: []byte(patch)},
	)
	must(s.T, "patch "+ref, err)
}

// Delete deletes an object.
func (s Space) Delete(ref string) {
	s.T.Helper()
	resource, name := s.locate(ref)
	must(s.T, "delete "+ref, s.Client.Delete(context.Background(), resource, s.Name, name, metav1.Preconditions{}))
}

// Put applies manifests.
func (s Space) Put(manifests string) {
	s.T.Helper()
	s.Apply(s.T, s.Name, manifests)
}

// Expect fails the test unless the field at a dotted path has the given text. An absent field has none.
func (s Space) Expect(ref, path, want string) {
	s.T.Helper()
	if got := s.Get(ref).At(strings.Split(path, ".")...).Text(); got != want {
		s.T.Errorf("%s: %s is %q, want %q", ref, path, got, want)
	}
}

// Await waits until Expect would hold.
func (s Space) Await(ref, path, want string) {
	s.T.Helper()
	if !Soon(func() bool { return s.Get(ref).At(strings.Split(path, ".")...).Text() == want }) {
		s.T.Fatalf("%s: %s never became %q; its status is %v", ref, path, want, s.Get(ref).At("status").Raw())
	}
}

// Soon reports whether a condition comes to hold. The bound is for a hung test, and measures nothing.
func Soon(holds func() bool) bool {
	for deadline := time.Now().Add(90 * time.Second); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

// Writes counts the writes that a user agent has made in this namespace, dry runs included.
func (s Space) Writes(agent string) (count int) {
	for _, request := range s.Requests(s.T) {
		if request.ObjectRef.Namespace == s.Name && strings.HasPrefix(request.UserAgent, agent) && !strings.Contains("get list watch", request.Verb) {
			count++
		}
	}
	return count
}
