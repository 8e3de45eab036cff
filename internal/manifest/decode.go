package manifest

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"go.yaml.in/yaml/v3"
)

// decoded is a document or list item that may or may not be an object.
type decoded struct {
	value  any
	line   int
	origin *origin
}

// decoder reads the pieces of one source, concurrently.
type decoder struct {
	lastWins  bool
	variables map[string]string
	expanded  *atomic.Int64
}

// text returns the values of a file, with Lists flattened.
func (d *decoder) text(text string) ([]decoded, error) {
	var pieces []piece
	for p := range documents(text) {
		if pieces = append(pieces, p); len(pieces) > MaxObjects {
			return nil, TooMany("objects", MaxObjects)
		}
	}
	return flatMap(pieces, d.document)
}

func (d *decoder) document(p piece) ([]decoded, error) {
	body := content(p.text)
	values, isJSON := jsonValues(piece{body, p.line + strings.Count(p.text[:len(p.text)-len(body)], "\n")}, space)
	if !isJSON {
		return d.listOrObject(p, false)
	}
	if len(values) > MaxObjects {
		return nil, TooMany("objects", MaxObjects)
	}
	found, jsonErr := flatMap(values, func(p piece) ([]decoded, error) { return d.listOrObject(p, true) })
	if _, limited := errors.AsType[LimitError](jsonErr); jsonErr == nil || limited || len(values) > 1 || len(p.text) > MaxDocumentSize {
		return found, jsonErr
	}
	// YAML's flow style has the brackets of JSON too.
	return d.whole(p, false)
}

func (d *decoder) listOrObject(p piece, isJSON bool) ([]decoded, error) {
	head, items := cutList(p, isJSON)
	if len(items) > MaxObjects {
		return nil, TooMany("objects", MaxObjects)
	}
	if len(items) > 0 {
		found, err := d.items(piece{head, p.line}, items, isJSON)
		tooLarge := len(p.text) > MaxDocumentSize && !errors.Is(err, errNoList)
		if err == nil || tooLarge {
			return found, err
		}
	}
	return d.whole(p, isJSON)
}

var errNoList = errors.New("not a list")

func (d *decoder) items(head piece, items []piece, isJSON bool) ([]decoded, error) {
	lists, err := d.parse(head, isJSON)
	if err != nil || len(lists) != 1 {
		return nil, errNoList
	}
	if _, is := listItems(lists[0].value); !is {
		return nil, errNoList
	}
	return flatMap(items, func(p piece) ([]decoded, error) {
		found, err := d.whole(p, isJSON)
		for i := range found {
			inheritType(found[i].value, lists[0].value)
		}
		if len(found) == 1 && !isJSON && isOnlyItem(found[0], p) {
			found[0].origin = &origin{piece: p, isItem: true}
		}
		return found, err
	})
}

// isOnlyItem tells an item from the object of a List within it.
func isOnlyItem(found decoded, p piece) bool { return found.line == p.line }

// whole parses p in one go.
func (d *decoder) whole(p piece, isJSON bool) ([]decoded, error) {
	roots, err := d.parse(p, isJSON)
	var found []decoded
	for _, root := range roots {
		if _, isList := listItems(root.value); !isList && len(roots) == 1 {
			root.origin = &origin{piece: p}
		}
		found = flatten(found, root)
	}
	return found, err
}

func (d *decoder) parse(p piece, isJSON bool) ([]decoded, error) {
	if len(p.text) > MaxDocumentSize {
		return nil, &Error{Line: p.line, Err: TooLarge("the size of one document", MaxDocumentSize)}
	}
	if isJSON && (d.variables == nil || !strings.Contains(p.text, "${")) {
		value, err := parseJSON(p, d.lastWins)
		return []decoded{{value, p.line, &origin{}}}, err
	}
	roots, err := parseYAML(p)
	found := make([]decoded, len(roots))
	for i, root := range roots {
		found[i] = decoded{line: root.Line, origin: &origin{node: root}}
		if found[i].value, err = d.converter(root).value(root, 0); err != nil {
			return nil, err
		}
	}
	return found, err
}

func (d *decoder) converter(root *yaml.Node) *converter {
	c := &converter{lastWins: d.lastWins, expanded: d.expanded}
	if root.Kind == yaml.SequenceNode && len(root.Content) == 1 {
		root = root.Content[0]
	}
	if d.variables != nil && !substitutionDisabled(root) {
		c.variables = d.variables
	}
	return c
}

func flatten(found []decoded, current decoded) []decoded {
	items, isList := listItems(current.value)
	if !isList {
		if current.value == nil {
			return found
		}
		return append(found, current)
	}
	found = slices.Grow(found, len(items))
	nodes := itemNodes(current.origin.node)
	for i, item := range items {
		inheritType(item, current.value)
		next := decoded{item, current.line, &origin{}}
		if len(nodes) == len(items) {
			next.line, next.origin.node = nodes[i].Line, nodes[i]
		}
		found = flatten(found, next)
	}
	return found
}

func itemNodes(list *yaml.Node) []*yaml.Node {
	if list == nil {
		return nil
	}
	items, _ := descend(list, "items")
	if node := resolve(items.value); node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return nil
}
