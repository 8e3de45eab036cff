package diagnose_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/watch"
)

var update = flag.Bool("update", false, "rewrite testdata/diagnoses.txt")

type recording struct {
	RecordedAt time.Time
	Logs       map[string]string
	Items      []*unstructured.Unstructured
}

func readRecording(t testing.TB, path string) (read recording) {
	if data, _ := os.ReadFile(path); json.Unmarshal(data, &read) != nil {
		t.Fatalf("cannot read %s", path)
	}
	return read
}

// Each recording is what a real kubelet and real controllers wrote. The expected diagnoses are model-labelled.
func TestRecordingsOfARealKubelet(t *testing.T) {
	paths, _ := filepath.Glob("testdata/recordings/*.json")
	var got strings.Builder
	for _, path := range paths {
		recording := readRecording(t, path)
		snapshot := diagnose.NewSnapshot(recording.Items)
		snapshot.Logs = func(run diagnose.Run) []string {
			name := run.Pod.Name + "/" + run.Container
			if run.Previous && recording.Logs[name+"/previous"] != "" {
				name += "/previous"
			}
			return watch.Tail(recording.Logs[name])
		}
		fmt.Fprintln(&got, strings.TrimSuffix(filepath.Base(path), ".json"))
		for _, obj := range recording.Items {
			if report := diagnose.Of(obj, snapshot, recording.RecordedAt); !snapshot.HoldsOwnerOf(obj) && report.Reason != "Exists" {
				fmt.Fprintf(&got, "  %s is %s\n", report.Key(), report.Status)
				for _, cause := range report.Causes {
					fmt.Fprintf(&got, "    %s %s: %s %q\n", cause.Class, cause.Reason, cause.Message, cause.Log)
					if cause.Class.Faulty() && cause.Fix == "" {
						t.Errorf("%s: %s has no fix", path, cause.Reason)
					}
				}
			}
		}
	}
	if *update {
		_ = os.WriteFile("testdata/diagnoses.txt", []byte(got.String()), 0o644)
	}
	want, _ := os.ReadFile("testdata/diagnoses.txt")
	if diff := cmp.Diff(string(want), got.String()); diff != "" || len(paths) == 0 {
		t.Errorf("-want +got:\n%s", diff)
	}
}
