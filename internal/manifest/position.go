package manifest

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// origin finds the fields of an object again. Nodes take ten times the room of
// their text, so the text is kept where it holds just that object.
type origin struct {
	piece
	// isItem says that the text is a list with the object as its only item.
	isItem bool
	node   *yaml.Node
}

func (o *origin) root() *yaml.Node {
	if o.node != nil {
		return o.node
	}
	roots, err := parseYAML(o.piece)
	switch {
	case err != nil || len(roots) == 0:
		return nil
	case o.isItem:
		return roots[0].Content[0]
	}
	return roots[0]
}

// Position returns "file:line" for a path such as "spec.containers[0].image",
// or for its nearest parent that is written. A list item may also be chosen
// as in `containers[name="app"]`. For rendered text it returns the file alone.
func (d Document) Position(fieldPath string) string {
	return location(d.File, d.lineOf(fieldPath))
}

func (d Document) lineOf(fieldPath string) int {
	if d.Line == 0 || d.origin == nil || fieldPath == "" {
		return d.Line
	}
	root := d.origin.root()
	if root == nil {
		return d.Line
	}
	found, _ := descend(root, fieldPath)
	return found.line
}

// entry is a value and the line of the key that names it.
type entry struct {
	value *yaml.Node
	line  int
}

// descend follows path as far as it exists, and returns what is left of it.
func descend(root *yaml.Node, path string) (entry, string) {
	current := entry{root, root.Line}
	for path != "" {
		next, rest := child(resolve(current.value), strings.TrimPrefix(path, "."))
		if next.value == nil {
			break
		}
		current, path = next, rest
	}
	return current, path
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func child(node *yaml.Node, path string) (entry, string) {
	inner, isBracket := strings.CutPrefix(path, "[")
	if !isBracket {
		return longestKey(node, path)
	}
	selector, rest, _ := strings.Cut(inner, "]")
	if node.Kind == yaml.SequenceNode {
		return item(node, selector), rest
	}
	found, _ := longestKey(node, strings.Trim(selector, `"'`))
	return found, rest
}

// longestKey matches whole keys against the path, because keys hold dots too.
func longestKey(node *yaml.Node, path string) (found entry, rest string) {
	rest = path
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		after, matches := strings.CutPrefix(path, node.Content[i].Value)
		if matches && len(after) < len(rest) && (after == "" || after[0] == '.' || after[0] == '[') {
			found, rest = entry{node.Content[i+1], node.Content[i].Line}, after
		}
	}
	return found, rest
}

func item(list *yaml.Node, selector string) entry {
	first, _, _ := strings.Cut(selector, ",")
	key, want, byKey := strings.Cut(first, "=")
	for i, node := range list.Content {
		matches := selector == strconv.Itoa(i)
		if byKey {
			found, _ := longestKey(resolve(node), key)
			matches = found.value != nil && found.value.Value == strings.Trim(want, `"`)
		}
		if matches {
			return entry{node, node.Line}
		}
	}
	return entry{}
}
