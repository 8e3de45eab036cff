package apply

import (
	"context"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"k8s.io/client-go/util/retry"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
)

func (a *Applier) takesOver(s *Step) bool {
	return !s.Shared && OwnerOf(s.Live) != a.Owner && a.TakeOwnership
}

// adoptFields makes ours the fields that Helm 3 or kubectl wrote. Otherwise one that leaves the manifest would stay for ever.
func (a *Applier) adoptFields(ctx context.Context, s *Step) error {
	predecessors := sets.New(Manager)
	if a.takesOver(s) {
		predecessors.Insert("kubectl", "kubectl-client-side-apply", "kubectl-create", "kubectl-last-applied")
	}
	if !slices.ContainsFunc(field.Of(s.Live).At("metadata", "managedFields").List(), func(entry field.Value) bool {
		manager := entry.At("manager").Text()
		return predecessors.Has(manager) && !entry.At("subresource").Exists() && (manager != Manager || entry.At("operation").Text() == "Update")
	}) {
		return nil
	}
	path := s.Resource.Path(s.Key.Namespace, s.Key.Name)
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		body, err := a.Client.Do(ctx, kube.Request{Path: path})
		whole := &unstructured.Unstructured{}
		if err == nil {
			err = whole.UnmarshalJSON(body)
		}
		if err != nil {
			return err
		}
		entries := whole.GetManagedFields()
		for i, entry := range entries {
			if entry.Manager != Manager && predecessors.Has(entry.Manager) {
				entries[i].Operation = metav1.ManagedFieldsOperationUpdate
			}
		}
		whole.SetManagedFields(entries)
		patch, err := csaupgrade.UpgradeManagedFieldsPatch(whole, predecessors, Manager)
		if err == nil && patch != nil {
			_, err = a.Client.Do(ctx, kube.Request{Method: http.MethodPatch, Path: path, ContentType: "application/json-patch+json", Body: patch})
		}
		return err
	})
}
