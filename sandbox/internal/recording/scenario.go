// Package recording plays scenarios on any cluster and saves what the cluster then says.
package recording

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// Scenario is a manifest whose comments say when to record it.
type Scenario struct {
	Name    string
	Objects []*unstructured.Unstructured
	// Until holds the text of each "# until:" comment. All must appear in the facts at once.
	Until []string
	// Delete holds the Kind/name of each "# delete:" comment: objects to delete once applied.
	Delete []string
}

// ReadScenario reads the scenario at path, and names it after its file.
func ReadScenario(path string) (Scenario, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Scenario{}, err
	}
	scenario := Scenario{
		Name:   strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)),
		Until:  directives(string(text), "until"),
		Delete: directives(string(text), "delete"),
	}
	if len(scenario.Until) == 0 {
		return Scenario{}, fmt.Errorf("%s has no \"# until:\" comment", path)
	}
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text))
	for {
		object := &unstructured.Unstructured{}
		if err := decoder.Decode(object); errors.Is(err, io.EOF) {
			return scenario, nil
		} else if err != nil {
			return Scenario{}, fmt.Errorf("read %s: %w", path, err)
		}
		scenario.Objects = append(scenario.Objects, object)
	}
}

func directives(text, name string) []string {
	var values []string
	for line := range strings.Lines(text) {
		if value, ok := strings.CutPrefix(line, "# "+name+":"); ok {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return values
}

// unmet returns the conditions that no fact meets yet.
func (s Scenario) unmet(facts []string) []string {
	all := strings.Join(facts, "\n")
	var unmet []string
	for _, text := range s.Until {
		if !strings.Contains(all, text) {
			unmet = append(unmet, text)
		}
	}
	return unmet
}
