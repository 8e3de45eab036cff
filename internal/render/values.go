package render

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"k8s.io/apimachinery/pkg/runtime"

	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/source"
)

// Reuse says what an upgrade does with the values of the revision before, as Helm's flags do.
type Reuse int

// The choices. By default the old values are kept only if no new ones are given.
const (
	ReuseIfNoneGiven Reuse = iota
	ResetValues
	ReuseValues
	ResetThenReuseValues
)

// ValueFlags are Helm's -f and --set family.
type ValueFlags struct {
	Files, JSON, Set, Strings, FromFiles, Literals []string
}

// Merge reads the values, in Helm's order of precedence.
func (f ValueFlags) Merge(ctx context.Context, stdin io.Reader) (map[string]any, error) {
	values := map[string]any{}
	for _, name := range f.Files {
		data, err := readValues(ctx, name, stdin)
		if err != nil {
			return nil, err
		}
		parsed, err := ParseValues(source.Redact(name), data)
		if err != nil {
			return nil, err
		}
		values = loader.MergeMaps(values, parsed)
	}
	var unread error
	fromFile := func(text string, into map[string]any) error {
		return strvals.ParseIntoFile(text, into, func(name []rune) (any, error) {
			var data []byte
			data, unread = readValues(ctx, string(name), stdin)
			return string(data), unread
		})
	}
	for _, flag := range []struct {
		name  string
		given []string
		parse func(string, map[string]any) error
	}{
		{"set-json", f.JSON, setJSON}, {"set", f.Set, strvals.ParseInto}, {"set-string", f.Strings, strvals.ParseIntoString},
		{"set-file", f.FromFiles, fromFile}, {"set-literal", f.Literals, strvals.ParseLiteralInto},
	} {
		for i, text := range flag.given {
			if err := flag.parse(text, values); unread != nil {
				return nil, unread
			} else if err != nil {
				// The parser's message quotes the text, which is often a password with a comma in it.
				return nil, fmt.Errorf(`--%s number %d is not a valid list of key=value; write a comma in a value as "\,"`, flag.name, i+1)
			}
		}
	}
	return values, nil
}

func setJSON(text string, into map[string]any) error {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return strvals.ParseJSON(text, into)
	}
	var whole map[string]any
	err := json.Unmarshal([]byte(text), &whole)
	maps.Copy(into, loader.MergeMaps(into, whole))
	return err
}

func readValues(ctx context.Context, name string, stdin io.Reader) ([]byte, error) {
	if !strings.Contains(name, "://") {
		file, err := manifest.ReadFile(name, stdin, manifest.MaxDocumentSize)
		return file.Data, err
	}
	content, err := source.Fetcher{}.Fetch(ctx, source.Spec{Location: name}, nil)
	if err != nil {
		return nil, err
	}
	return content.Files[content.Path], nil
}

// ParseValues reads a values file.
func ParseValues(name string, data []byte) (map[string]any, error) {
	text, err := manifest.Text(name, data)
	if err := cmp.Or(err, new(manifest.Vetter).Vet(name, text)); err != nil {
		return nil, err
	}
	values, err := loader.LoadValues(strings.NewReader(text))
	if err != nil {
		return nil, manifest.Explain(name, text)
	}
	return values, manifest.VetDepth(name, values)
}

// config returns the user's values for this revision. ReuseValues also gives the chart its old defaults.
func (l *Loaded) config(loaded *chart.Chart, target Target) (map[string]any, error) {
	given := loader.MergeMaps(nil, runtime.DeepCopyJSON(l.input.Values))
	if !target.Upgrade {
		return given, nil
	}
	before := runtime.DeepCopyJSON(target.Config)
	switch l.input.Reuse {
	case ReuseIfNoneGiven:
		if len(given) == 0 {
			return before, nil
		}
	case ReuseValues:
		old, err := target.Chart()
		if err == nil {
			loaded.Values, err = util.CoalesceValues(old, before)
		}
		return util.CoalesceTables(given, before), err
	case ResetThenReuseValues:
		return util.CoalesceTables(given, before), nil
	}
	return given, nil
}
