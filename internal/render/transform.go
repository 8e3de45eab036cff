package render

import (
	"encoding/json"
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/api/types"

	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/source"
	"landfall.dev/landfall/object"
)

// Transform changes the objects of any source.
type Transform struct {
	Patches []types.Patch
	Images  []types.Image
	// Variables, unless nil, replace ${NAME}. One that is not set is an error.
	Variables map[string]string
}

func (t Transform) patches() bool { return len(t.Patches) > 0 || len(t.Images) > 0 }

func (t Transform) apply(documents []manifest.Document) ([]manifest.Document, error) {
	if !t.patches() || len(documents) == 0 {
		return documents, nil
	}
	recipe, err := json.Marshal(types.Kustomization{Resources: []string{"objects.yaml"}, Patches: t.Patches, Images: t.Images})
	content := &source.Content{Path: ".", Files: map[string][]byte{kustomizationNames[0]: recipe, "objects.yaml": []byte(encode(documents))}}
	patched, buildErr := kustomize(content, true, manifest.Reader{})
	if err := errors.Join(err, buildErr); err != nil {
		return nil, fmt.Errorf("apply patches and images: %w", err)
	}
	files := map[object.Key]string{}
	for _, doc := range documents {
		files[object.KeyOf(doc.Object)] = doc.File
	}
	for i, doc := range patched {
		patched[i].File = files[object.KeyOf(doc.Object)]
	}
	return patched, nil
}
