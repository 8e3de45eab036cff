package controller_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/store"
)

// The folders under testdata were written by released versions, and are never edited.
func TestWhatEarlierVersionsStoredOpensWhole(t *testing.T) {
	formats, _ := filepath.Glob("testdata/format-*")
	if len(formats) == 0 {
		t.Fatal("no fixtures")
	}
	for _, folder := range formats {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			r := newRig(t)
			docs, err := manifest.Reader{}.Read(folder, nil)
			if err != nil {
				t.Fatal(err)
			}
			for _, doc := range docs {
				obj, status := doc.Object, doc.Object.Object["status"]
				if obj.GetKind() != "Secret" {
					expectTypesHold(t, obj.GetKind(), obj.Object)
				}
				manifest.Clean(obj)
				obj.SetNamespace(r.Name)
				obj.SetFinalizers(nil)
				r.Put(manifest.Encode(obj))
				if ref := obj.GetKind() + "/" + obj.GetName(); status != nil {
					patch, _ := json.Marshal(map[string]any{"status": status})
					r.Patch(ref+"/status", string(patch))
					if diff := cmp.Diff([]any{obj.Object["spec"], status}, []any{r.Get(ref).At("spec").Raw(), r.Get(ref).At("status").Raw()}); diff != "" {
						t.Errorf("the CRD changes %s: %s", ref, diff)
					}
				}
			}
			r.expectRecordsOpen()
		})
	}
}

func expectTypesHold(t *testing.T, kind string, fields map[string]any) {
	typed := map[string]any{"Release": &api.Release{}, "Monitor": &api.Monitor{}, "ReleaseSet": &api.ReleaseSet{}}[kind]
	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(fields, typed, true); err != nil {
		t.Errorf("%s: %v", kind, err)
	}
}

func (r rig) expectRecordsOpen() {
	history, err := store.Load(r.t.Context(), r.Client, r.Name, "shop")
	if err != nil {
		r.t.Fatal(err)
	}
	record, err := history.Find(2).Open(r.t.Context(), r.Client)
	if err != nil || record.Config["greeting"] != "Welcome back" || len(record.Hooks) != 1 || record.Metadata().Version != "1.0.0" ||
		!strings.Contains(record.Info.Description, "not found") {
		r.t.Errorf("%v, %+v", err, record)
	}
	code, out := landfall(r.t, r.Cluster, "rollback", "shop", "1", "-n", r.Name, "--timeout", "5s")
	if !strings.Contains(out, "rolling back to revision 1") || code == 2 {
		r.t.Error(out)
	}
	r.Expect("cm/settings", "data.GREETING", "Welcome")
}
