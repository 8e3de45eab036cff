package preflight

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	strictjson "sigs.k8s.io/json"

	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/parallel"
	"landfall.dev/landfall/object"
)

// maxFaults bounds the faults that are confirmed and listed.
const maxFaults = 20

// fault is a field that the server will not take.
type fault struct{ path, problem string }

// Fields returns an error for each unknown field and each value of the wrong type.
func (c Check) Fields(ctx context.Context) error {
	definitions := &definitions{client: c.Client, byName: map[string]*unstructured.Unstructured{}}
	for _, s := range c.Steps {
		if s.Key.GroupKind() == object.CRD {
			definitions.byName[s.Key.Name] = s.Body
		}
	}
	declared := maps.Clone(definitions.byName)
	changed := c.changed()
	found, _ := parallel.Map(changed, func(s *apply.Step) ([]fault, error) {
		if object.BuiltInGroup(s.Key.Group) {
			return builtInFaults(s.Body), nil
		}
		return unknownFields(field.Of(s.Body), definitions.schema(ctx, s.Resource), "", true), nil
	})
	var all []error
	for i, s := range changed {
		// The server may be newer than this program, so it has the last word.
		if len(found[i]) > 0 && len(all) < maxFaults && (declared[s.Resource.Name+"."+s.Key.Group] != nil || c.serverObjects(ctx, s)) {
			for _, f := range found[i] {
				all = append(all, s.Errorf(f.path, "%s", f.problem))
			}
		}
	}
	return errors.Join(all...)
}

func (c Check) serverObjects(ctx context.Context, s *apply.Step) bool {
	trial := *s
	err := c.dryRunner().Carry(ctx, &trial)
	return err != nil && !kube.Denied(err) && !kube.Transient(err) && !strings.Contains(err.Error(), "not found")
}

var typeMismatch = regexp.MustCompile(`cannot unmarshal (\w+).* field \w*\.(\S+) of type (\S+)`)

func builtInFaults(obj *unstructured.Unstructured) (faults []fault) {
	typed, err := scheme.Scheme.New(obj.GroupVersionKind())
	if err != nil {
		return nil
	}
	if obj.GroupVersionKind().GroupKind() == object.Secret {
		for name, value := range field.Of(obj).At("data").Map() {
			if _, err := base64.StdEncoding.DecodeString(field.From(value).Text()); err != nil {
				return []fault{{"data." + name, "data." + name + " is not base64: encode it, or use stringData"}}
			}
		}
	}
	text, _ := json.Marshal(obj.Object) // it was decoded from text
	unknown, err := strictjson.UnmarshalStrict(text, typed, strictjson.DisallowUnknownFields)
	if err != nil {
		parts := typeMismatch.FindStringSubmatch(err.Error())
		if parts == nil {
			return []fault{{"", err.Error()}}
		}
		path := locate(field.Of(obj), strings.Split(parts[2], "."), parts[1])
		return []fault{{path, fmt.Sprintf("%s must be %s, not %s", path, typeName(parts[3]), typeName(parts[1]))}}
	}
	for _, one := range unknown {
		if located, is := errors.AsType[strictjson.FieldError](one); is {
			faults = append(faults, fault{located.FieldPath(), "unknown field " + located.FieldPath()})
		}
	}
	return faults
}

// locate adds the list indexes and map keys that the decoder leaves out of a path.
func locate(value field.Value, names []string, got string) string {
	path, _ := strings.CutPrefix(search(value, names, got), ".")
	if path == "" {
		return strings.Join(names, ".")
	}
	return strings.TrimSuffix(path, "!")
}

// search ends a path that it found with "!".
func search(value field.Value, names []string, got string) string {
	if len(names) == 0 && typeName(fmt.Sprintf("%T", value.Raw())) == typeName(got) {
		return "!"
	}
	for i, item := range value.List() {
		if rest := search(item, names, got); rest != "" {
			return fmt.Sprintf("[%d]%s", i, rest)
		}
	}
	candidates, rest := slices.Sorted(maps.Keys(value.Map())), names
	if len(names) > 0 {
		if candidates, rest = names[:1], names[1:]; !value.At(names[0]).Exists() && value.Map() != nil && names[0][0] < 'a' {
			return search(value, rest, got) // an embedded struct
		}
	}
	for _, name := range candidates {
		if found := search(value.At(name), rest, got); found != "" && value.At(name).Exists() {
			return "." + name + found
		}
	}
	return ""
}

func typeName(name string) string {
	switch {
	case name == "string" || name == "[]uint8":
		return "a string"
	case name == "bool":
		return "true or false"
	case name == "number" || strings.HasPrefix(name, "int") && !strings.Contains(name, ".") || strings.HasPrefix(name, "float"):
		return "a number"
	case name == "array" || strings.HasPrefix(name, "[]"):
		return "a list"
	}
	return "a map"
}

// definitions reads each CRD once.
type definitions struct {
	client *kube.Client
	mutex  sync.Mutex
	byName map[string]*unstructured.Unstructured
}

func (d *definitions) schema(ctx context.Context, resource kube.Resource) field.Value {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	name := resource.Name + "." + resource.Group
	if _, asked := d.byName[name]; !asked {
		crds, _ := d.client.KnownAPI().Resource(schema.GroupVersionKind{Group: object.CRD.Group, Kind: object.CRD.Kind})
		d.byName[name], _ = d.client.Get(ctx, crds, "", name) // without it, the server checks as it applies
	}
	return field.Of(d.byName[name]).At("spec", "versions").Find("name", resource.Version).At("schema", "openAPIV3Schema")
}

func unknownFields(value, schema field.Value, path string, root bool) (faults []fault) {
	if !schema.Exists() {
		return nil
	}
	for i, item := range value.List() {
		faults = append(faults, unknownFields(item, schema.At("items"), fmt.Sprintf("%s[%d]", path, i), false)...)
	}
	for _, name := range slices.Sorted(maps.Keys(value.Map())) {
		inner, at := schema.At("properties", name), strings.TrimPrefix(path+"."+name, ".")
		switch {
		case (root || schema.At("x-kubernetes-embedded-resource").True()) && (name == "apiVersion" || name == "kind" || name == "metadata"):
		case inner.Exists():
			faults = append(faults, unknownFields(value.At(name), inner, at, false)...)
		case schema.At("additionalProperties").Exists():
			faults = append(faults, unknownFields(value.At(name), schema.At("additionalProperties"), at, false)...)
		case schema.At("type").Text() == "object" && !schema.At("x-kubernetes-preserve-unknown-fields").True():
			faults = append(faults, fault{at, "unknown field " + at})
		}
	}
	return faults
}
