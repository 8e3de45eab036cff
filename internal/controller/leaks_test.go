package controller_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr/funcr"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"landfall.dev/landfall/internal/controller"
	tc "landfall.dev/landfall/internal/testcluster"
)

func TestAPlantedSecretNeverShows(t *testing.T) {
	const marker = "planted-MARKER-4711"
	r := rigOn(t, tc.NewSpace(t)) // not in parallel, since the metrics are the first controller's
	var mutex sync.Mutex
	var told strings.Builder
	tell := func(values ...any) string {
		mutex.Lock()
		defer mutex.Unlock()
		fmt.Fprintln(&told, values...)
		return told.String()
	}
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		tell(string(body))
		w.WriteHeader(http.StatusNotFound)
	}))
	defer hook.Close()
	options := controller.Options{NotifyURL: hook.URL + "/" + marker, Log: funcr.New(func(_, line string) { tell(line) }, funcr.Options{Verbosity: 9})}
	stop := r.run(nil, options)

	served := chartServer(t, tc.Workload("Deployment", "leaky", "localhost:5000/missing:{{ .Values.password }}", "1"))
	host := served.Listener.Addr().String()
	r.Put(
		"apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {values.yaml: 'password: " + marker + "', username: u, password: " + marker + ", broken: 'a: *" + marker + "'}",
	)
	chart := "source: {chart: {repository: '" + served.URL + "', name: demo}}, "
	cases := map[string][2]string{
		"values":   {chart + "valuesFrom: [{kind: Secret, name: db}]", "missing:*** not found"},
		"unparsed": {chart + "valuesFrom: [{kind: Secret, name: db, key: broken}]", "Secret/db:1"},
		"git":      {"source: {git: {url: 'http://u:" + marker + "@" + host + "/a.git'}}", "SourceFailed"},
		"index":    {"source: {chart: {repository: 'http://u:" + marker + "@" + host + "', name: other}}", "no such chart"},
		"registry": {"source: {oci: {url: 'oci://" + host + "/a:1', insecure: true, secretRef: {name: db}}}", "SourceFailed"},
		"own": {
			inline(
				"apiVersion: v1\nkind: Secret\nmetadata: {name: own}\ntype: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: " + marker + "}\n",
			),
			"Secret/own",
		},
	}
	for name, c := range cases {
		r.put("Release", name, c[0])
	}
	for name, c := range cases {
		r.awaitCondition("release/"+name, "Ready", c[1])
		tell(r.Get("release/" + name).At("status").Raw())
	}
	families, _ := metrics.Registry.Gather()
	if !strings.Contains(tell(families), "landfall_phase") {
		t.Error("there are no metrics")
	}

	// A controller that only follows the release has to know its secrets too.
	stop()
	r.put("Release", "values", cases["values"][0]+", suspend: true")
	r.run(nil, options)
	r.awaitCondition("release/values", "Ready", "Suspended")
	r.awaitCondition("release/values", "Healthy", "not found")
	tc.Soon(func() bool { return strings.Contains(tell(), `"phase":"Suspended"`) })
	for _, event := range r.Get("events").At("items").List() {
		if event.At("source", "component").Text() == "landfall" {
			tell("event:", event.Raw())
		}
	}
	all := tell(r.Get("release/values").At("status").Raw())
	if !strings.Contains(all, "event:") || strings.Contains(all, "MARKER") || strings.Contains(all, base64.StdEncoding.EncodeToString([]byte(marker))[4:16]) {
		t.Error(all)
	}
}
