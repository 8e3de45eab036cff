package manifest

import (
	"sync"

	"landfall.dev/landfall/object"
)

// Index finds where the fields of objects were written, and remembers the answers.
type Index struct {
	documents map[object.Key]Document
	positions sync.Map
}

// NewIndex returns an index of documents. More may be added to the map while the index is not in use.
func NewIndex(documents map[object.Key]Document) *Index { return &Index{documents: documents} }

// Position is [Document.Position] for the object with that key.
func (i *Index) Position(key object.Key, path string) string {
	type place struct {
		object.Key
		path string
	}
	known, found := i.positions.Load(place{key, path})
	if !found {
		known = i.documents[key].Position(path)
		i.positions.Store(place{key, path}, known)
	}
	return known.(string)
}
