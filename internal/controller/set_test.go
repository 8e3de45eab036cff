package controller_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	tc "landfall.dev/landfall/internal/testcluster"
)

func TestAReleaseSetFollowsItsInputs(t *testing.T) {
	r := started(t)
	input := func(name, value string) string {
		return strings.Replace(tc.ConfigMap(name, value), "}", ", labels: {tenant: 'yes'}}", 1)
	}
	r.Put(input("a", "1") + input("b", "1"))
	r.put(
		"ReleaseSet",
		"all",
		"inputs: [{name: listed, data: {value: '3'}}], selector: {kind: ConfigMap, matchLabels: {tenant: 'yes'}}, template: {spec: {serviceAccountName: deployer, "+
			inline(
				tc.ConfigMap("for-${input.name}", "${input.data.value}"),
			)+"}}",
	)
	r.Await("releaseset/all", "status.healthy", "3/3")
	r.Put(input("a", "2"))
	r.Delete("cm/b")
	r.Await("cm/for-a", "data.value", "2")
	r.Await("cm/for-b", "kind", "")
	r.Await("releaseset/all", "status.healthy", "2/2")

	r.Patch("role/deployer", `{"rules":[{"apiGroups":["landfall.dev"],"resources":["*"],"verbs":["*"]}]}`)
	r.awaitCondition("releaseset/all", "Ready", "cannot be read")
	if got := fmt.Sprint(r.List("releases", "")); got != "[all-a all-listed]" {
		t.Errorf("a failed read left %s", got)
	}
	r.Patch("role/deployer", `{"rules":[{"apiGroups":["*"],"resources":["*"],"verbs":["*"]}]}`)
	r.Delete("releaseset/all")
	r.Await("releaseset/all", "kind", "")
	r.Expect("cm/for-listed", "kind", "")
}

func TestAMonitorFollowsSelectorsAndHelmReleases(t *testing.T) {
	r := started(t)
	r.put("Monitor", "helm", "helmRelease: hello")
	r.put("Monitor", "chosen", "selector: {matchLabels: {app: web}}")
	r.awaitCondition("monitor/helm", "Ready", "no such release")
	r.awaitCondition("monitor/chosen", "Ready", "False")
	name := t.TempDir() + "/a.yaml"
	_ = os.WriteFile(name, []byte(web("1")), 0o600)
	landfall(t, r.Cluster, "apply", "hello", name, "-n", r.Name)
	r.awaitReady("monitor/helm")
	r.awaitReady("monitor/chosen")
	r.Put(broken("2"))
	r.awaitCondition("monitor/helm", "Healthy", "not found")
	r.awaitCondition("monitor/chosen", "Healthy", "not found")
}

func TestTheExamplesRun(t *testing.T) {
	r := started(t)
	for _, name := range []string{"release", "monitor", "set"} {
		text, _ := os.ReadFile("../../examples/controller/" + name + ".yaml")
		r.Put(strings.Replace(string(text), "\nmetadata:\n", "\nmetadata:\n  labels: {landfall.dev/shard: "+r.Name+"}\n", 1))
	}
	r.awaitReady("monitor/greeter")
	r.awaitReady("releaseset/regions")
	r.Expect("cm/region-south", "data.currency", "EUR")
}
