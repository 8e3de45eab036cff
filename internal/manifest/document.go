// Package manifest reads YAML and JSON into objects that remember where they
// were written.
package manifest

import (
	"strconv"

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

	origin *origin
}

// Error is a fault in a manifest. It never quotes a value.
type Error struct {
	File string
	// Line is 0 if it is not known.
	Line int
	Err  error
}

func (e *Error) Error() string {
	if where := location(e.File, e.Line); where != "" {
		return where + ": " + e.Err.Error()
	}
	return e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

func location(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}
