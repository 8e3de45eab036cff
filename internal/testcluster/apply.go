package testcluster

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
)

// Apply applies YAML documents in order, server-side and by force, as the manager "testcluster".
// Namespaced objects that name no namespace go to the given one. A CRD may precede its resources.
func (c Cluster) Apply(t testing.TB, namespace, manifests string) {
	t.Helper()
	client, err := dynamic.NewForConfig(c.Config(t))
	must(t, "make client", err)
	for _, object := range decode(t, manifests) {
		kind := object.GroupVersionKind()
		resource := c.awaitResource(t, kind)
		if resource.Namespaced && object.GetNamespace() == "" {
			object.SetNamespace(namespace)
		}
		_, err := client.Resource(kind.GroupVersion().WithResource(resource.Name)).Namespace(object.GetNamespace()).
			Apply(t.Context(), object.GetName(), object, metav1.ApplyOptions{FieldManager: "testcluster", Force: true})
		must(t, "apply "+kind.Kind+"/"+object.GetName(), err)
	}
}

func decode(t testing.TB, manifests string) []*unstructured.Unstructured {
	t.Helper()
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		var fields map[string]any
		err := decoder.Decode(&fields)
		if errors.Is(err, io.EOF) {
			return objects
		}
		must(t, "decode manifest", err)
		if len(fields) > 0 {
			objects = append(objects, &unstructured.Unstructured{Object: fields})
		}
	}
}

func (c Cluster) awaitResource(t testing.TB, kind schema.GroupVersionKind) (found metav1.APIResource) {
	t.Helper()
	discovery := c.client(t).Discovery()
	eventually(t, "wait for the server to serve "+kind.String(), func(context.Context) (bool, error) {
		list, err := discovery.ServerResourcesForGroupVersion(kind.GroupVersion().String())
		if apierrors.IsNotFound(err) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		for _, resource := range list.APIResources {
			if resource.Kind == kind.Kind && !strings.Contains(resource.Name, "/") {
				found = resource
				return true, nil
			}
		}
		return false, nil
	})
	return found
}
