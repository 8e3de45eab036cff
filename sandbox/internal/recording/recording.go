package recording

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Recording is a v1 List of a namespace's objects at one moment, with its containers' logs.
type Recording struct {
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	RecordedAt time.Time `json:"recordedAt"`
	// Logs has the keys "<pod>/<container>" and "<pod>/<container>/previous".
	Logs  map[string]string           `json:"logs"`
	Items []unstructured.Unstructured `json:"items"`
}

// Read reads a recording that Write saved.
func Read(path string) (*Recording, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	recording := &Recording{}
	if err := json.Unmarshal(data, recording); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return recording, nil
}

// Write saves the recording as JSON.
func (r *Recording) Write(path string) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	if err := encoder.Encode(r); err != nil {
		return err
	}
	return os.WriteFile(path, data.Bytes(), 0o644)
}
