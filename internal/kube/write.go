package kube

import (
	"context"
	"encoding/json"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Send sends body as JSON, and returns the answer.
func (c *Client) Send(ctx context.Context, request Request, body any) (_ *unstructured.Unstructured, err error) {
	if request.Body, err = json.Marshal(body); err != nil {
		return nil, err
	}
	return c.Object(ctx, request)
}

// Delete deletes an object if it meets the preconditions. One that is gone already is no error.
func (c *Client) Delete(ctx context.Context, resource Resource, namespace, name string, only metav1.Preconditions) error {
	_, err := c.Send(ctx, Request{Method: http.MethodDelete, Path: resource.Path(namespace, name)},
		metav1.DeleteOptions{Preconditions: &only, PropagationPolicy: new(metav1.DeletePropagationBackground)})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// TryDelete returns the error that deleting an object would meet.
func (c *Client) TryDelete(ctx context.Context, resource Resource, namespace, name string) error {
	_, err := c.Send(ctx, Request{Method: http.MethodDelete, Path: resource.Path(namespace, name)}, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}})
	return err
}

// PatchStep is one step of a JSON patch.
type PatchStep struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// Provided returns the step that refuses a patch unless a field has some value.
func Provided(path string, value any) PatchStep { return PatchStep{"test", path, value} }

// Set returns the step that adds or replaces a field.
func Set(path string, value any) PatchStep { return PatchStep{"add", path, value} }

// Patch sends a JSON patch, and returns the object's metadata.
func (c *Client) Patch(ctx context.Context, path string, steps ...PatchStep) (*unstructured.Unstructured, error) {
	return c.Send(ctx, Request{Method: http.MethodPatch, Path: path, ContentType: "application/json-patch+json", Accept: MetadataOnly}, steps)
}

// SameAs is the precondition that an object has not been made anew since it was read.
func SameAs(obj metav1.Object) metav1.Preconditions {
	return metav1.Preconditions{UID: new(obj.GetUID())}
}
