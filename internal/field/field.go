// Package field reads decoded JSON leniently. Operators write numbers as
// strings and conditions as booleans, and saved objects are often trimmed, so
// a field that is absent or of an odd type reads as its zero value.
package field

import (
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Value is one node of a decoded JSON document, or an absent one.
type Value struct{ raw any }

// Of returns the root of obj, which may be nil.
func Of(obj *unstructured.Unstructured) Value {
	if obj == nil {
		return Value{}
	}
	return Value{obj.Object}
}

// From wraps a decoded JSON value.
func From(raw any) Value { return Value{raw} }

// At descends through nested maps.
func (v Value) At(path ...string) Value {
	for _, name := range path {
		v = Value{v.Map()[name]}
	}
	return v
}

// Exists reports whether the field is present and not null.
func (v Value) Exists() bool { return v.raw != nil }

// Raw returns the decoded value itself, not a copy.
func (v Value) Raw() any { return v.raw }

// Map returns the field's entries, not a copy.
func (v Value) Map() map[string]any {
	entries, _ := v.raw.(map[string]any)
	return entries
}

// List returns the field's items.
func (v Value) List() []Value {
	items, _ := v.raw.([]any)
	values := make([]Value, len(items))
	for i, item := range items {
		values[i] = Value{item}
	}
	return values
}

// Children returns the items of a list, or in no order the values of a map.
func (v Value) Children() []Value {
	children := v.List()
	for _, entry := range v.Map() {
		children = append(children, Value{entry})
	}
	return children
}

// First returns the field's first item.
func (v Value) First() Value {
	if items, _ := v.raw.([]any); len(items) > 0 {
		return Value{items[0]}
	}
	return Value{}
}

// Texts returns the field's items as text.
func (v Value) Texts() []string {
	var all []string
	for _, item := range v.List() {
		if text := item.Text(); text != "" {
			all = append(all, text)
		}
	}
	return all
}

// Find returns the first item whose field name has the given text.
func (v Value) Find(name, text string) Value {
	items, _ := v.raw.([]any)
	for _, item := range items {
		if (Value{item}).At(name).Text() == text {
			return Value{item}
		}
	}
	return Value{}
}

// Text returns a scalar as text.
func (v Value) Text() string {
	switch raw := v.raw.(type) {
	case string:
		return raw
	case bool:
		return strconv.FormatBool(raw)
	case int:
		return strconv.Itoa(raw)
	case int64:
		return strconv.FormatInt(raw, 10)
	case float64:
		return strconv.FormatFloat(raw, 'f', -1, 64)
	}
	return ""
}

// Int returns a whole number, or 0.
func (v Value) Int() int64 { return v.IntOr(0) }

// IntOr returns a whole number, or fallback if the field holds none.
func (v Value) IntOr(fallback int64) int64 {
	if number, ok := v.raw.(int64); ok {
		return number
	}
	if !v.Exists() {
		return fallback
	}
	number, err := strconv.ParseInt(v.Text(), 10, 64)
	if err != nil {
		return fallback
	}
	return number
}

// True reports whether the field is true or "True".
func (v Value) True() bool { return strings.EqualFold(v.Text(), "true") }

// False reports whether the field is false or "False". An absent one is neither.
func (v Value) False() bool { return strings.EqualFold(v.Text(), "false") }

// Time returns an RFC 3339 timestamp, or the zero time.
func (v Value) Time() time.Time {
	parsed, _ := time.Parse(time.RFC3339, v.Text())
	return parsed
}
