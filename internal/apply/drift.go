package apply

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
)

// Manager is the field manager. It is Helm's, so that either tool can follow the other with no conflict.
const Manager = "helm"

// Drift is a field that someone else has changed or removed.
type Drift struct {
	Path string `json:"path"`
	// Manager is who changed it. It is empty for a field that was removed.
	Manager string `json:"manager,omitempty"`
	// Steps is the path as map keys and list indexes in the manifest.
	Steps []string `json:"-"`
}

func (d Drift) String() string {
	if d.Manager == "" {
		return d.Path
	}
	return d.Path + " (changed by " + d.Manager + ")"
}

// claim is the fields that one manager holds at and below some point.
type claim struct {
	manager string
	fields  map[string]any
}

func claimsOf(live *unstructured.Unstructured) (claims []claim) {
	for _, entry := range field.Of(live).At("metadata", "managedFields").List() {
		held := claim{manager: entry.At("manager").Text()}
		if json.Unmarshal([]byte(entry.At(kube.FieldsText).Text()), &held.fields) == nil {
			claims = append(claims, held)
		}
	}
	return claims
}

// narrow goes one level down, to the entries that pick accepts.
func narrow(claims []claim, pick func(fields map[string]any) any) (inner []claim) {
	for _, held := range claims {
		if fields, found := pick(held.fields).(map[string]any); found {
			inner = append(inner, claim{held.manager, fields})
		}
	}
	return inner
}

func narrowTo(claims []claim, names ...string) []claim {
	for _, name := range names {
		claims = narrow(claims, func(fields map[string]any) any { return fields["f:"+name] })
	}
	return claims
}

func ours(claims []claim) (claim, bool) {
	at := slices.IndexFunc(claims, func(held claim) bool { return held.manager == Manager })
	if at < 0 {
		return claim{}, false
	}
	return claims[at], true
}

// driftOf compares an object with the manifest that it was last applied from. A
// value that differs while we still own its field is the server's way of writing
// ours, such as 500m for 0.5: whoever edits a field takes it from us.
func driftOf(desired, live *unstructured.Unstructured) []Drift {
	wanted := with(desired.Object, nil, []string{"status"})
	if covers(live.Object, wanted) {
		return nil
	}
	var found []Drift
	compare(wanted, live.Object, claimsOf(live), Drift{}, &found)
	return found
}

// covers reports whether live has every value of wanted. The server leaves out zero values.
func covers(live, wanted any) bool {
	switch wanted := wanted.(type) {
	case nil:
		return true
	case map[string]any:
		fields, _ := live.(map[string]any)
		for name, value := range wanted {
			if !covers(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := live.([]any)
		return slices.EqualFunc(items, wanted, covers)
	}
	switch live.(type) {
	case map[string]any, []any:
		return false
	}
	return live == wanted || live != nil && field.From(live).Text() == field.From(wanted).Text()
}

func compare(wanted, live any, claims []claim, at Drift, found *[]Drift) {
	if covers(live, wanted) {
		return
	}
	own, owned := ours(claims)
	fields, isMap := wanted.(map[string]any)
	items, isList := wanted.([]any)
	whole := owned && len(own.fields) == 0
	switch {
	case isMap && whole && live != nil && len(claims) == 1 && !unknownToUs(fields, live):
	case isMap:
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			compare(fields[name], field.From(live).At(name).Raw(), narrowTo(claims, name), at.below("."+name, name), found)
		}
	case whole:
	case isList && slices.ContainsFunc(claims, func(held claim) bool { return len(held.fields) > 0 }):
		for i, item := range items {
			compareItem(item, field.From(live).List(), claims, at.below("["+strconv.Itoa(i)+"]", strconv.Itoa(i)), found)
		}
	case live == nil && (wanted == false || wanted == "" || wanted == int64(0)) && len(claims) == 0 && !strings.HasPrefix(at.Path, ".data."):
	default:
		if len(claims) > 0 {
			at.Manager = claims[len(claims)-1].manager
		}
		at.Path = strings.TrimPrefix(at.Path, ".")
		*found = append(*found, at)
	}
}

// unknownToUs reports whether a map that we seem to own whole has lost entries, as when all were removed by hand.
func unknownToUs(wanted map[string]any, live any) bool {
	for name, value := range wanted {
		if !field.From(live).At(name).Exists() && field.From(value).Text() != "" {
			return true
		}
	}
	return false
}

func (d Drift) below(path, step string) Drift {
	return Drift{Path: d.Path + path, Steps: append(slices.Clip(d.Steps), step)}
}

// compareItem handles a list whose items are owned one by one, under keys such as k:{"name":"app"}.
func compareItem(wanted any, live []field.Value, claims []claim, at Drift, found *[]Drift) {
	if slices.ContainsFunc(live, func(item field.Value) bool { return covers(item.Raw(), wanted) }) {
		return
	}
	var identity map[string]any
	inner := narrow(claims, func(fields map[string]any) any {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			var key map[string]any
			if text, keyed := strings.CutPrefix(name, "k:"); keyed && json.Unmarshal([]byte(text), &key) == nil && identifies(key, field.From(wanted)) {
				identity = key
				return fields[name]
			}
		}
		return nil
	})
	var counterpart any
	if i := slices.IndexFunc(live, func(item field.Value) bool { return identity != nil && identifies(identity, item) }); i >= 0 {
		counterpart = live[i].Raw()
	} else {
		wanted = fmt.Sprint(wanted) // reported as one field
	}
	compare(wanted, counterpart, inner, at, found)
}

// identifies allows for a part of the key that the server fills in, such as a port's protocol.
func identifies(key map[string]any, item field.Value) bool {
	for name, value := range key {
		if item.At(name).Exists() && item.At(name).Text() != field.From(value).Text() {
			return false
		}
	}
	return true
}
