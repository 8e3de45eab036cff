package source

import (
	"reflect"
	"testing"

	"go.yaml.in/yaml/v3"
)

func FuzzCuttingAnIndexKeepsTheChartThatIsMeant(f *testing.F) {
	f.Add("a", "shop:\n\n- b", "1.0.0")
	f.Fuzz(func(t *testing.T, other, description, version string) {
		entry := []map[string]any{{"description": description, "version": version, "urls": []string{description}}}
		text, _ := yaml.Marshal(map[string]any{"entries": map[string]any{other: entry, "shop": entry, "z" + other: entry}, "generated": description})
		var want struct{ Entries map[string][]chartVersion }
		if got, err := readIndex(text, "shop"); yaml.Unmarshal(text, &want) == nil && (err != nil || !reflect.DeepEqual(got, want.Entries["shop"])) {
			t.Errorf("got %v and %v from %s", got, err, text)
		}
	})
}
