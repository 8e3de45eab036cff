package release

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/release/common"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/diff"
	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/object"
)

// Revision is one line of a history.
type Revision struct {
	Name      string    `json:"name"`
	Namespace string    `json:"namespace"`
	Revision  int       `json:"revision"`
	Updated   time.Time `json:"updated"`
	// Status is Helm's word for it, and Verdict is how its rollout ended.
	Status      string `json:"status"`
	Verdict     string `json:"verdict"`
	Chart       string `json:"chart"`
	AppVersion  string `json:"appVersion,omitempty"`
	Source      string `json:"source,omitempty"`
	Controller  string `json:"controller,omitempty"`
	Description string `json:"description"`
}

// Describe reads the start of each record. One that is damaged is listed as such.
func Describe(entries []*store.Entry) []Revision {
	revisions, _ := manifest.Map(entries, func(entry *store.Entry) (Revision, error) {
		summary, err := entry.Summary()
		if err != nil {
			summary.Info.Description = "The record cannot be read: " + err.Error()
		}
		revision := Revision{
			Name: entry.Name, Namespace: entry.Namespace, Revision: entry.Version, Updated: summary.Info.LastDeployed, Status: entry.Status.String(),
			Verdict: verdictOf(entry, summary.Info.Description), AppVersion: summary.Chart.AppVersion, Source: entry.Source, Controller: entry.Controller,
			Description: strings.TrimPrefix(summary.Info.Description, verdictOf(entry, summary.Info.Description)+": "),
		}
		if summary.Chart.Version != "0.0.0" {
			revision.Chart = summary.Chart.Name + "-" + summary.Chart.Version
		}
		return revision, nil
	})
	return revisions
}

func verdictOf(entry *store.Entry, description string) string {
	for _, word := range []string{"Timed out", "Interrupted", "Abandoned"} {
		if strings.HasPrefix(description, word) {
			return word
		}
	}
	switch {
	case entry.Status == common.StatusFailed:
		return "Failed"
	case entry.Good() && entry.Judged():
		return "Healthy"
	}
	return "-"
}

// Compare returns how the objects of two revisions differ, with Secrets masked.
func (r *Release) Compare(ctx context.Context, from, to int) (changes []Change, err error) {
	result, err := r.operate(ctx, false, func(ctx context.Context, op *operation) (*Result, error) {
		var sides [2]map[object.Key]*unstructured.Unstructured
		for i, revision := range []int{from, to} {
			entry := op.history.Find(revision)
			if entry == nil {
				return nil, InputError{fmt.Errorf("release %s has no revision %d", op.Name, revision)}
			}
			objects, _, err := op.objectsOf(ctx, entry)
			if sides[i] = map[object.Key]*unstructured.Unstructured{}; err != nil {
				return nil, err
			}
			for _, o := range objects {
				sides[i][o.Key] = o.Object
			}
		}
		return &Result{Changes: differences(sides[0], sides[1])}, nil
	})
	if err != nil {
		return nil, err
	}
	return result.Changes, nil
}

func differences(before, after map[object.Key]*unstructured.Unstructured) (changes []Change) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.SortFunc(keys, object.Compare)
	for _, key := range slices.Compact(keys) {
		action := apply.Update
		if before[key] == nil {
			action = apply.Create
		} else if after[key] == nil {
			action = apply.Delete
		}
		if !reflect.DeepEqual(before[key], after[key]) {
			changes = append(changes, Change{Key: key, Action: action, Diff: diff.Objects(before[key], after[key])})
		}
	}
	return changes
}
