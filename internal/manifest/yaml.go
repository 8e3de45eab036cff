package manifest

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync/atomic"

	"go.yaml.in/yaml/v3"
)

// parseYAML returns the root of each document in p, with the file's line numbers.
func parseYAML(p piece) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(p.text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, syntaxError(p, err)
		}
		shiftLines(document.Content[0], p.line-1)
		roots = append(roots, document.Content[0])
	}
}

func shiftLines(node *yaml.Node, by int) {
	node.Line += by
	for _, child := range node.Content {
		shiftLines(child, by)
	}
}

// converter turns YAML nodes into the values that kubectl would send.
type converter struct {
	// lastWins accepts repeated keys, as Helm does.
	lastWins bool
	// variables are substituted in strings, unless nil.
	variables map[string]string
	// expanded counts what aliases have added to the whole source.
	expanded *atomic.Int64
	inAlias  int
}

func (c *converter) value(node *yaml.Node, depth int) (any, error) {
	if depth > MaxDepth {
		return nil, &Error{Line: node.Line, Err: tooDeep()}
	}
	if c.inAlias > 0 && c.expanded.Add(int64(nodeSize+len(node.Value))) > MaxAliasSize {
		return nil, &Error{Line: node.Line, Err: TooLarge("the expansion of aliases", MaxAliasSize)}
	}
	switch node.Kind {
	case yaml.AliasNode:
		c.inAlias++
		defer func() { c.inAlias-- }()
		return c.value(node.Alias, depth+1)
	case yaml.MappingNode:
		return c.mapping(node, depth+1)
	case yaml.SequenceNode:
		return c.sequence(node, depth+1)
	}
	if c.variables != nil && strings.Contains(node.Value, "${") {
		return substituteScalar(node, c.variables)
	}
	return scalar(node)
}

func (c *converter) sequence(node *yaml.Node, depth int) (items []any, err error) {
	items = make([]any, len(node.Content))
	for i, child := range node.Content {
		if items[i], err = c.value(child, depth); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (c *converter) mapping(node *yaml.Node, depth int) (map[string]any, error) {
	entries := make(map[string]any, len(node.Content)/2)
	var inherited []map[string]any
	for i := 0; i < len(node.Content); i += 2 {
		keyNode := node.Content[i]
		value, err := c.value(node.Content[i+1], depth)
		if err != nil {
			return nil, err
		}
		if keyNode.Tag == "!!merge" {
			merged, err := mergeSources(value)
			if err != nil {
				return nil, &Error{Line: keyNode.Line, Err: err}
			}
			if c.lastWins {
				dropKeys(entries, merged)
			}
			inherited = append(inherited, merged...)
			continue
		}
		key, err := c.key(keyNode, depth)
		if err != nil {
			return nil, err
		}
		before := len(entries)
		if entries[key] = value; len(entries) == before && !c.lastWins {
			return nil, &Error{Line: keyNode.Line, Err: fmt.Errorf("duplicate key %q: remove one, or put --- between two objects", key)}
		}
	}
	inherit(entries, inherited)
	return entries, nil
}

func (c *converter) key(node *yaml.Node, depth int) (string, error) {
	key, err := c.value(node, depth)
	switch key := key.(type) {
	case string:
		return key, err
	case bool, int64:
		return fmt.Sprint(key), err
	case float64:
		return strconv.FormatFloat(key, 'g', -1, 32), err
	}
	if err == nil {
		err = &Error{Line: node.Line, Err: errors.New("a key must be text: is this a template that was not rendered?")}
	}
	return "", err
}

func mergeSources(value any) ([]map[string]any, error) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	sources := make([]map[string]any, len(items))
	for i, item := range items {
		if sources[i], _ = item.(map[string]any); sources[i] == nil {
			return nil, errors.New("the merge key << takes a map or a list of maps")
		}
	}
	return sources, nil
}

func dropKeys(entries map[string]any, sources []map[string]any) {
	for _, source := range sources {
		for key := range source {
			delete(entries, key)
		}
	}
}

func inherit(entries map[string]any, sources []map[string]any) {
	for _, source := range sources {
		for key, value := range source {
			if _, set := entries[key]; !set {
				entries[key] = value
			}
		}
	}
}
