package diagnose_test

import (
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/diagnose"
)

// spoil returns a copy in which about one value in so many is of the wrong type, extreme or absent.
func spoil(value any, random *rand.Rand, oneIn int) any {
	if odd := []any{nil, "", "é", true, int64(-1), int64(1 << 62), 0.5, []any{}, []any{nil, "a"}, map[string]any{"a": []any{}}}; random.IntN(oneIn) == 0 {
		return odd[random.IntN(len(odd))]
	}
	switch value := value.(type) {
	case map[string]any:
		spoilt := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			spoilt[name] = spoil(value[name], random, oneIn)
		}
		return spoilt
	case []any:
		spoilt := make([]any, len(value))
		for i := range value {
			spoilt[i] = spoil(value[i], random, oneIn)
		}
		return spoilt
	}
	return value
}

func FuzzOddObjectsStillGetAReason(f *testing.F) {
	paths, _ := filepath.Glob("testdata/recordings/*.json")
	var recordings []recording
	for i, path := range paths {
		recordings = append(recordings, readRecording(f, path))
		f.Add(uint64(i))
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		chosen, random := recordings[seed%uint64(len(recordings))], rand.New(rand.NewPCG(seed, 0))
		var objs []*unstructured.Unstructured
		for _, obj := range chosen.Items {
			fields, _ := spoil(obj.Object, random, 5+random.IntN(60)).(map[string]any)
			objs = append(objs, &unstructured.Unstructured{Object: fields})
		}
		snapshot := diagnose.NewSnapshot(objs)
		for _, obj := range objs {
			diagnose.Foresee(obj, snapshot)
			if report := (diagnose.Options{Deep: true}).Of(obj, snapshot, chosen.RecordedAt); report.Reason == "" || report.Status == "" {
				t.Errorf("%+v", report)
			}
		}
	})
}
