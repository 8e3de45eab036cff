package release_test

import (
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/apply"
	tc "landfall.dev/landfall/internal/testcluster"
)

func TestAFailedUpgradeIsRolledBack(t *testing.T) {
	for _, kind := range []string{"Deployment", "StatefulSet"} {
		t.Run(kind, func(t *testing.T) {
			r := newRig(t)
			r.passes(plain(tc.Workload(kind, "web", tc.Image, "1"), tc.ConfigMap("shared", "1"), tc.ConfigMap("old", "1")))
			uid := r.Get("cm/old").At("metadata", "uid").Text()
			result := r.fails(plain(tc.Workload(kind, "web", tc.MissingImage, "2"), tc.ConfigMap("shared", "2"), tc.ConfigMap("new", "2"), tc.Claim("fresh")))
			if r.expectCause(result, "not found"); !result.Rollback.Passed() || result.Rollback.Restored != 1 {
				t.Fatalf("the rollback is %+v", result.Rollback)
			}
			r.Expect(kind+"/web", "status.readyReplicas", "1")
			r.Expect(kind+"/web", "spec.template.metadata.labels.version", "1")
			r.Expect("cm/shared", "data.value", "1")
			r.Expect("cm/old", "metadata.uid", uid)
			r.expectObjects("cm", "old shared")
			r.expectObjects("pvc", "fresh")
			r.expectStatuses("superseded failed deployed")
		})
	}
}

func TestAFailedFirstInstallStaysAndTheNextApplyWorks(t *testing.T) {
	r := newRig(t)
	if result := r.fails(plain(tc.Workload("StatefulSet", "db", tc.MissingImage, "1"), tc.ConfigMap("only-then", "1"))); result.Rollback != nil {
		t.Error("rolled back to nothing")
	}
	r.expectObjects("sts", "db")
	r.passes(plain(tc.Workload("StatefulSet", "db", tc.Image, "2")))
	r.expectObjects("cm", "")
}

func TestRollbackByHand(t *testing.T) {
	r := newRig(t)
	r.passes(plain(tc.ConfigMap("a", "1")))
	r.passes(plain(tc.ConfigMap("a", "2"), web("2")))
	r.fails(plain(tc.ConfigMap("a", "3"), broken("3")))
	if _, err := r.Rollback(t.Context(), 9); err == nil || !strings.Contains(err.Error(), "no revision 9") {
		t.Errorf("got %v", err)
	}
	// Revision 3 failed, and 2 is what runs.
	if result := r.ends(gate.Passed)(r.Rollback(t.Context(), 0)); result.Restored != 1 {
		t.Errorf("restored revision %d", result.Restored)
	}
	r.Expect("cm/a", "data.value", "1")
	r.expectObjects("deploy", "")
}

func TestTheLastHealthyRevisionOutlastsManyFailures(t *testing.T) {
	r := newRig(t)
	r.MaxHistory, r.NoRollback = 3, true
	r.passes(plain(web("0")))
	r.fails(plain(broken("0"), tc.ConfigMap("stray", "1")))
	for i := range 4 {
		r.fails(plain(broken(strconv.Itoa(i + 1))))
	}
	r.expectStatuses("deployed failed failed")
	r.ends(gate.Passed)(r.Rollback(t.Context(), 0))
	r.Expect("deploy/web", "spec.template.metadata.labels.version", "0")
	r.expectObjects("cm", "")
}

func TestARecordOverOneMebibyteIsStoredInParts(t *testing.T) {
	r := newRig(t)
	var large []string
	for i := range 4 {
		var noise strings.Builder
		for noise.Len() < 600<<10 {
			noise.WriteString(rand.Text())
		}
		large = append(large, tc.ConfigMap(fmt.Sprint("large-", i), noise.String()))
	}
	if result := r.passes(plain(large...)); !strings.Contains(fmt.Sprint(result.Warnings), "helm cannot read") {
		t.Errorf("the warnings are %v", result.Warnings)
	}
	r.passes(plain(tc.ConfigMap("small", "1")))
	r.ends(gate.Passed)(r.Rollback(t.Context(), 1))
	if r.passes(plain(large...)).NewRevision {
		t.Error("the record did not come back whole")
	}
	r.ends(gate.Passed)(r.Release.Delete(t.Context(), true))
	if left := r.List("secrets", ""); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestPruningSparesWhatItShould(t *testing.T) {
	r := newRig(t)
	kept := strings.Replace(tc.ConfigMap("kept", "1"), "{name: kept}", "{name: kept, annotations: {helm.sh/resource-policy: keep}}", 1)
	r.passes(
		plain(
			tc.ConfigMap("stays", "1"),
			tc.ConfigMap("goes", "1"),
			tc.ConfigMap("adopted", "1"),
			tc.ConfigMap("remade", "1"),
			kept,
			tc.Claim("data"),
			tc.Claim("scratch"),
		),
	)
	r.Patch(
		"cm/adopted",
		fmt.Sprintf(
			`{"metadata":{"ownerReferences":[{"apiVersion":"v1","kind":"Namespace","name":%q,"uid":%q,"controller":true}]}}`,
			r.Space.Name,
			r.Get("ns/"+r.Space.Name).At("metadata", "uid").Text(),
		),
	)
	r.Space.Delete("cm/remade")
	r.Put(strings.Replace(tc.ConfigMap("remade", "theirs"), "{name: remade}", "{name: remade, labels: {app.kubernetes.io/managed-by: Helm}}", 1))

	r.refuses(plain("# nothing\n"), "no objects")
	r.refuses(plain("a: ["), "invalid YAML")
	result := r.passes(plain(tc.ConfigMap("stays", "1")))
	r.expectObjects("cm", "adopted kept remade stays")
	r.expectAction(result, "PersistentVolumeClaim/data", apply.Keep)

	r.AllowDelete = []string{"PersistentVolumeClaim/scratch"}
	if r.passes(plain(tc.ConfigMap("stays", "1"))).NewRevision {
		t.Error("made a revision to delete a leftover")
	}
	r.expectAction(r.ends(gate.Passed)(r.Release.Delete(t.Context(), false)), "PersistentVolumeClaim/data", apply.Keep)
	r.expectObjects("pvc", "data")
	r.expectObjects("cm", "adopted kept remade")
	r.expectStatuses("")
}

func TestAReleaseWakesAlthoughOneOfItsKindsIsGone(t *testing.T) {
	r := newRig(t)
	group := r.Space.Name + ".example.com"
	r.Put(
		fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.%s}, spec: {group: %[1]s, scope: Namespaced,
  names: {kind: Thing, plural: things}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`, group),
	)
	awaitServed := func(want bool) {
		tc.Soon(func() bool {
			api, _ := r.Release.Client.Rediscover(t.Context())
			_, served := api.Named("things." + group)
			return served == want
		})
	}
	awaitServed(true)
	r.passes(plain(web("1"), "---\napiVersion: "+group+"/v1\nkind: Thing\nmetadata: {name: a}\n"))
	r.ends(gate.Passed)(r.Hibernate(t.Context()))
	r.Space.Delete("crd/things." + group)
	awaitServed(false)
	if result := r.ends(gate.Passed)(r.Wake(t.Context())); !strings.Contains(fmt.Sprint(result.Warnings), "Thing/a is left out") {
		t.Errorf("warnings: %v", result.Warnings)
	}
}
