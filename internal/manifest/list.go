package manifest

import (
	"strings"

	"landfall.dev/landfall/internal/field"
)

// A List of 50,000 objects is one document. Cutting its items apart before
// they are parsed uses every core, and never holds the nodes of the whole. The
// cut looks at layout alone: if any part does not parse, the List is read whole.

// cutList returns the text of p with no items, and the items.
func cutList(p piece, isJSON bool) (head string, items []piece) {
	if isJSON {
		return cutJSONList(p)
	}
	return cutYAMLList(p)
}

func cutJSONList(p piece) (string, []piece) {
	start, end := jsonItems(p.text)
	if end == 0 {
		return "", nil
	}
	inner := piece{p.text[start+1 : end-1], p.line + strings.Count(p.text[:start], "\n")}
	items, _ := jsonValues(inner, space+",")
	return p.text[:start+1] + p.text[end-1:], items
}

// jsonItems finds the array that is text itself or its field "items".
func jsonItems(text string) (start, end int) {
	if text[0] == '[' {
		return 0, len(text)
	}
	for i, key := 1, ""; i < len(text); i++ {
		switch text[i] {
		case '"':
			closing := closingQuote(text, i)
			key, i = text[i+1:closing], closing
		case '{', '[':
			length := jsonEnd(text[i:])
			if length < 0 {
				return 0, 0
			}
			if key == "items" && text[i] == '[' {
				return i, i + length
			}
			i += length - 1
		}
	}
	return 0, 0
}

func cutYAMLList(p piece) (string, []piece) {
	key := strings.Index(p.text, "\nitems:") + 1
	if key == 0 && !strings.HasPrefix(p.text, "items:") {
		return "", nil
	}
	keyLine, _, _ := strings.Cut(p.text[key:], "\n")
	if strings.TrimSpace(keyLine) != "items:" || key+len(keyLine) == len(p.text) {
		return "", nil
	}
	start := key + len(keyLine) + 1
	items, length := yamlItems(piece{p.text[start:], p.line + strings.Count(p.text[:start], "\n")})
	return p.text[:key] + "items: []\n" + p.text[start+length:], items
}

// yamlItems cuts the block sequence that p starts with, and returns its length.
func yamlItems(p piece) (items []piece, end int) {
	dash, start, number := "", 0, p.line
	for line := range strings.Lines(p.text) {
		body := strings.TrimLeft(line, " ")
		indent := len(line) - len(body)
		if dash == "" && startsWith(body, "-") {
			dash = line[:indent+1]
		}
		if dash != "" && startsWith(line, dash) {
			items, start = append(items, piece{line: number}), end
		} else if (dash == "" || indent < len(dash)) && strings.IndexAny(body, "#\r\n") != 0 {
			break
		}
		end += len(line)
		number++
		if len(items) > MaxObjects {
			return items, len(p.text)
		} else if len(items) > 0 {
			items[len(items)-1].text = p.text[start:end]
		}
	}
	return items, end
}

// listItems returns the items of a List, a typed list or a bare array.
func listItems(value any) ([]any, bool) {
	if items, is := value.([]any); is {
		return items, true
	}
	root := field.From(value)
	raw, present := root.Map()["items"]
	items, isArray := raw.([]any)
	kind := root.At("kind").Text()
	// A custom resource may be called AllowList, but then it has a name.
	typed := strings.HasSuffix(kind, "List") && present && root.At("metadata", "name").Text() == ""
	return items, (kind == "List" || typed) && (isArray || raw == nil)
}

// inheritType fills in what the API server leaves out of a typed list's items.
func inheritType(item, list any) {
	entries, head := field.From(item).Map(), field.From(list)
	kind := strings.TrimSuffix(head.At("kind").Text(), "List")
	if entries == nil || kind == "" {
		return
	}
	if entries["kind"] == nil {
		entries["kind"] = kind
	}
	if entries["apiVersion"] == nil && entries["kind"] == kind {
		entries["apiVersion"] = head.At("apiVersion").Raw()
	}
}
