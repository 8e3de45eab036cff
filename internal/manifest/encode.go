package manifest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Encode writes obj as YAML with sorted keys and no final newline. Equal objects
// give equal text in every version, so stored manifests can be compared as text.
func Encode(obj *unstructured.Unstructured) string {
	var e encoder
	e.value(obj.Object, 0, true)
	return e.String()
}

type encoder struct{ strings.Builder }

// maxSimpleKey is below the 1024 characters that YAML allows a key without "?".
const maxSimpleKey = 1000

// value writes v at the given indent. With inline set, the line is ready for it.
func (e *encoder) value(v any, indent int, inline bool) {
	if entries, _ := v.(map[string]any); len(entries) > 0 {
		for i, key := range slices.Sorted(maps.Keys(entries)) {
			e.startLine(indent, inline && i == 0)
			e.key(key, indent)
			e.value(entries[key], indent+2, false)
		}
		return
	}
	if items, _ := v.([]any); len(items) > 0 {
		for i, item := range items {
			e.startLine(indent, inline && i == 0)
			e.WriteString("- ")
			e.value(item, indent+2, true)
		}
		return
	}
	if !inline {
		e.WriteByte(' ')
	}
	e.WriteString(scalarText(v))
}

func (e *encoder) key(key string, indent int) {
	text := quote(key)
	if len(text) > maxSimpleKey {
		e.WriteString("? " + text)
		e.startLine(indent, false)
	} else {
		e.WriteString(text)
	}
	e.WriteByte(':')
}

func (e *encoder) startLine(indent int, started bool) {
	if !started {
		e.WriteByte('\n')
		e.WriteString(strings.Repeat(" ", indent))
	}
}

func scalarText(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		return quote(v)
	case map[string]any:
		return "{}"
	}
	return fmt.Sprint(v)
}

// quote leaves bare only the words that no YAML version reads as anything else.
func quote(text string) string {
	if _, isBool := boolean(text); text == "" || isBool || strings.EqualFold(text, "null") {
		return strconv.Quote(text)
	}
	for i := range len(text) {
		c := text[i]
		inner := isDigit(c) || c == '-' || c == '.' || c == '_' || c == ':' && i < len(text)-1
		if !isLetter(c) && c != '/' && (i == 0 || !inner) {
			return strconv.Quote(text)
		}
	}
	return text
}
