package kube

import (
	"bytes"
	"io"
	"strconv"
	"unique"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// FieldsText is the entry that stands for fieldsV1 in the managed fields of a
// decoded object. It holds the same JSON as text, which is a tenth of the size.
// It is left out for status, and for objects that a controller owns.
const FieldsText = "fieldsText"

// The bounds on the values that one decoder shares.
const maxShared, maxValues = 40, 1000

// decoder builds objects from a stream, trimming them as it goes.
type decoder struct {
	json *jsontext.Decoder
	// names shares one copy of each key among all objects.
	names    map[string]string
	values   map[string]any
	unquoted []byte
	// controlled is set from an object's owner references until the end of its metadata.
	controlled bool
}

func newDecoder(reader io.Reader) *decoder {
	return &decoder{
		json:   jsontext.NewDecoder(reader, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)),
		names:  map[string]string{},
		values: map[string]any{},
	}
}

// Decode reads one object, with its managed fields trimmed as [FieldsText] says.
func Decode(data []byte) (*unstructured.Unstructured, error) {
	value, err := newDecoder(bytes.NewBuffer(data)).value("")
	fields, _ := value.(map[string]any)
	return &unstructured.Unstructured{Object: fields}, err
}

// value reads the value of the field with the given name.
func (d *decoder) value(name string) (any, error) {
	switch d.json.PeekKind() {
	case '{':
		return d.object(name)
	case '[':
		return d.list(name)
	case '"':
		return d.text(name)
	}
	token, err := d.json.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case 't', 'f':
		return token.Bool(), nil
	case '0':
		text := token.String()
		if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
			return whole, nil
		}
		return strconv.ParseFloat(text, 64)
	}
	return nil, nil
}

func (d *decoder) object(name string) (any, error) {
	fields := map[string]any{}
	_, err := d.json.ReadToken()
	for err == nil && d.json.PeekKind() != '}' {
		var key string
		if key, err = d.key(); err != nil {
			break
		}
		if key == "fieldsV1" && name == "managedFields" {
			err = d.managedFields(fields)
			continue
		}
		fields[key], err = d.value(key)
	}
	if err != nil {
		return nil, err
	}
	switch name {
	case "ownerReferences":
		d.controlled = d.controlled || fields["controller"] == true
	case "metadata":
		d.controlled = false
	case "managedFields":
		if fields["subresource"] == "status" {
			delete(fields, FieldsText)
		}
	}
	_, err = d.json.ReadToken()
	return fields, err
}

func (d *decoder) managedFields(entry map[string]any) error {
	raw, err := d.json.ReadValue()
	if !d.controlled {
		entry[FieldsText] = string(raw)
	}
	return err
}

// text shares one copy of the short values that recur, such as "True" and a namespace.
func (d *decoder) text(name string) (any, error) {
	raw, err := d.json.ReadValue()
	if err != nil {
		return nil, err
	} else if value, seen := d.values[string(raw[:min(len(raw), maxShared+1)])]; seen {
		return value, nil
	}
	// Invalid UTF-8 is replaced, which is the only error that the reader lets through.
	d.unquoted, _ = jsontext.AppendUnquote(d.unquoted[:0], raw)
	var value any = string(d.unquoted)
	if len(raw) <= maxShared && name != "resourceVersion" && name != "uid" {
		if len(d.values) >= maxValues {
			clear(d.values)
		}
		d.values[string(raw)] = value
	}
	return value, nil
}

func (d *decoder) key() (string, error) {
	raw, err := d.json.ReadValue()
	if err != nil {
		return "", err
	}
	if name, seen := d.names[string(raw)]; seen {
		return name, nil
	}
	unquoted, err := jsontext.AppendUnquote(nil, raw)
	name := unique.Make(string(unquoted)).Value()
	if len(d.names) < 2000 { // a watch lives long, and keys may be data
		d.names[string(raw)] = name
	}
	return name, err
}

func (d *decoder) list(name string) (any, error) {
	items := []any{}
	_, err := d.json.ReadToken()
	for err == nil && d.json.PeekKind() != ']' {
		var item any
		item, err = d.value(name)
		items = append(items, item)
	}
	if err != nil {
		return nil, err
	}
	_, err = d.json.ReadToken()
	return items, err
}
