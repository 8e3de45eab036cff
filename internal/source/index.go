package source

import (
	"bytes"
	"encoding/json"

	"go.yaml.in/yaml/v3"

	"landfall.dev/landfall/internal/manifest"
)

type chartVersion struct {
	Version, Digest string
	URLs            []string
}

// readIndex returns the versions of one chart in a repository's index.
func readIndex(data []byte, name string) ([]chartVersion, error) {
	var index struct{ Entries map[string][]chartVersion }
	if json.Valid(data) { // as "helm repo index --json" writes it
		err := json.Unmarshal(data, &index)
		return index.Entries[name], err
	} else if data = withoutOtherCharts(data, name); len(data) > manifest.MaxDocumentSize {
		return nil, manifest.TooLarge("the size of the chart's entries", manifest.MaxDocumentSize)
	}
	err := yaml.Unmarshal(data, &index)
	return index.Entries[name], err
}

// withoutOtherCharts cuts blocks by their layout. A public index has tens of megabytes, and parsing takes thirty times that.
func withoutOtherCharts(index []byte, name string) (kept []byte) {
	if bytes.Contains(index, []byte(": *id0")) {
		return index // the aliases that Python writes may lead into any block
	}
	inEntries, keep, depth := false, true, 0
	for line := range bytes.Lines(index) {
		body := bytes.TrimLeft(line, " ")
		indent := len(line) - len(body)
		switch key, isKey := bytes.CutSuffix(bytes.TrimSpace(body), []byte(":")); {
		case len(key) == 0 || key[0] == '#':
		case indent == 0:
			inEntries, keep, depth = isKey && string(key) == "entries", true, 0
		case inEntries && key[0] != '-' && (depth == 0 || indent == depth):
			depth, keep = indent, !isKey || string(bytes.Trim(key, `"'`)) == name
		}
		if keep {
			kept = append(kept, line...)
		}
	}
	return kept
}
