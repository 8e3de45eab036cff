// Package manifest reads YAML and JSON into objects that remember where they
// were written.
package manifest

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Document is one object of a manifest.
type Document struct {
	Object *unstructured.Unstructured
	// File is the path to show to the user.
	File string
	// Line is where the object starts in File. It is 0 for rendered text, whose
	// lines are not those of the file.
	Line int
}
