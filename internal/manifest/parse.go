package manifest

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/parallel"
)

// Reader reads manifests. The zero value is strict, as objects to apply need.
type Reader struct {
	// Lenient takes saved objects: only apiVersion and kind are required, and
	// of a repeated key the last one counts.
	Lenient bool
	// Variables, unless nil, replace ${NAME} and ${NAME:=default} in strings.
	Variables map[string]string
	// Note, if set, is told of each file that is skipped.
	Note func(string)
}

// File is a manifest that has not been parsed.
type File struct {
	// Name is the path to show to the user.
	Name string
	Data []byte
	// Optional marks a file that was found in a folder and not asked for by
	// name. It is skipped if it holds no Kubernetes object at all.
	Optional bool
	// Rendered marks the output of Helm or Kustomize, which is read as they read
	// it and whose lines are not those of the file.
	Rendered bool
}

// Parse returns the objects in a YAML or JSON file, with Lists flattened.
// Faults are reported as *Error.
func Parse(file string, data []byte) ([]Document, error) {
	return Reader{}.Parse(file, data)
}

// Parse returns the objects in a YAML or JSON file.
func (r Reader) Parse(file string, data []byte) ([]Document, error) {
	return r.ParseFiles([]File{{Name: file, Data: data}})
}

// ParseFiles returns the objects of the files, in order.
func (r Reader) ParseFiles(files []File) ([]Document, error) {
	each, err := r.ParseEach(files)
	return slices.Concat(each...), err
}

// ParseEach returns the objects of each file. The limits hold for all together.
func (r Reader) ParseEach(files []File) ([][]Document, error) {
	var used budget
	each, err := parallel.Map(files, func(file File) ([]Document, error) {
		docs, err := r.parseFile(file, &used)
		return docs, locate(err, file)
	})
	for i, docs := range each {
		if docs == nil && r.Note != nil {
			r.Note(fmt.Sprintf("%s holds no Kubernetes object and was skipped", files[i].Name))
		}
	}
	return each, err
}

// parseFile returns nil only for a file that is skipped.
func (r Reader) parseFile(file File, used *budget) ([]Document, error) {
	if used.bytes.Add(int64(len(file.Data))) > MaxSize {
		return nil, TooLarge("the size", MaxSize)
	}
	text, err := Text(file.Name, file.Data)
	if err != nil {
		return nil, err
	}
	d := decoder{lastWins: r.Lenient || file.Rendered, variables: r.Variables, expanded: &used.expanded}
	found, err := d.text(text)
	if err != nil {
		return nil, err
	}
	if file.Optional && len(found) > 0 && !slices.ContainsFunc(found, func(d decoded) bool { return looksLikeObject(d.value) }) {
		return nil, nil
	}
	if used.objects.Add(int64(len(found))) > MaxObjects {
		return nil, TooMany("objects", MaxObjects)
	}
	docs := make([]Document, len(found))
	for i := range found {
		if docs[i], err = r.document(file, found[i]); err != nil {
			return nil, err
		}
	}
	return docs, nil
}

func (r Reader) document(file File, found decoded) (Document, error) {
	root := field.From(found.value)
	doc := Document{Object: &unstructured.Unstructured{Object: root.Map()}, File: file.Name}
	if !file.Rendered {
		doc.Line, doc.origin = found.line, found.origin
	}
	fillEmptyText(root)
	path, err := validateType(root)
	if err == nil && !r.Lenient {
		isHook := file.Rendered && root.At("metadata", "annotations", "helm.sh/hook").Exists()
		if path, err = validateMetadata(root, !isHook); err != nil {
			err = fmt.Errorf("%s: %w", describe(root), err)
		}
	}
	if err != nil {
		return Document{}, &Error{Line: doc.lineOf(path), Err: err}
	}
	return doc, nil
}

func describe(root field.Value) string {
	if name, _ := root.At("metadata", "name").Raw().(string); name != "" {
		return root.At("kind").Text() + "/" + name
	}
	return root.At("kind").Text()
}

// locate names the file in err.
func locate(err error, file File) error {
	if err == nil {
		return nil
	}
	located, is := errors.AsType[*Error](err)
	if !is {
		located = &Error{Err: err}
	}
	if file.Rendered && located.Line > 0 {
		return &Error{File: file.Name, Err: fmt.Errorf("line %d of the rendered object: %w", located.Line, located.Err)}
	}
	return &Error{File: file.Name, Line: located.Line, Err: located.Err}
}
