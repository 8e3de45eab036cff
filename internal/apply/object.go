// Package apply brings objects in the cluster in line with their manifests, and removes those that are no longer wanted.
package apply

import (
	"encoding/base64"
	"fmt"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/object"
)

// Helm's marks of ownership.
const (
	nameAnnotation      = "meta.helm.sh/release-name"
	namespaceAnnotation = "meta.helm.sh/release-namespace"
	managedByLabel      = "app.kubernetes.io/managed-by"
)

// Owner is a release.
type Owner struct{ Name, Namespace string }

// OwnerOf returns the release that an object is marked with, if any.
func OwnerOf(obj *unstructured.Unstructured) Owner {
	annotations := field.Of(obj).At("metadata", "annotations")
	return Owner{annotations.At(nameAnnotation).Text(), annotations.At(namespaceAnnotation).Text()}
}

// Object is a document as it is sent to the server.
type Object struct {
	manifest.Document
	Key      object.Key
	Resource kube.Resource
	// Shared objects, which are hooks and a chart's crds/, belong to no release.
	Shared bool
	// Recorded is set if an earlier revision has the object, and Same if all that stand have it just as it is now.
	Recorded, Same bool
}

// Errorf returns an error that points at a field of the object.
func (o *Object) Errorf(path, format string, arguments ...any) error {
	return &manifest.Error{File: o.Position(path), Err: fmt.Errorf("%s: %s", o.Key, fmt.Sprintf(format, arguments...))}
}

// foldStringData does what the server would, since the server cannot later remove a key that came as stringData.
func (o *Object) foldStringData() error {
	plain := field.Of(o.Object).At("stringData").Map()
	if o.Key.GroupKind() != object.Secret || plain == nil {
		return nil
	}
	data := map[string]any{}
	maps.Copy(data, field.Of(o.Object).At("data").Map())
	for name, value := range plain {
		text, isText := value.(string)
		if !isText && value != nil {
			return o.Errorf("stringData."+name, "stringData.%s must be a string: quote it", name)
		}
		data[name] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	o.Object = With(With(o.Object, nil, "stringData"), data, "data")
	return nil
}

// Unstructured returns the objects as they are sent.
func Unstructured(objects []*Object) []*unstructured.Unstructured {
	all := make([]*unstructured.Unstructured, len(objects))
	for i, o := range objects {
		all[i] = o.Object
	}
	return all
}

// Names reports whether text, which is Kind/name or Kind/namespace/name, names the object with that key.
func Names(text string, key object.Key) bool {
	kind, name, _ := strings.Cut(strings.TrimSpace(text), "/")
	return strings.EqualFold(kind, key.Kind) && (name == key.Name || name == key.Namespace+"/"+key.Name)
}
