package manifest

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"landfall.dev/landfall/internal/field"
)

// Vetter holds YAML that another library will read to our limits. Helm and Kustomize expand aliases without one.
type Vetter struct{ expanded atomic.Int64 }

// Vet returns an error only for a limit. Other faults are for the text's reader to tell of.
func (v *Vetter) Vet(file, text string) error { return v.vet(file, text, 0) }

func (v *Vetter) vet(file, text string, depth int) error {
	if !mayExpand(text) {
		return nil
	}
	for p := range documents(text) {
		found, err := (&decoder{lastWins: true, expanded: &v.expanded}).parse(p, false)
		if _, limited := errors.AsType[LimitError](err); limited {
			return locate(err, File{Name: file})
		}
		if err == nil && len(found) > 0 && depth < 2 {
			if err := v.vetStrings(file, field.From(found[0].value), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// vetStrings looks into patches and the like, which are YAML within a string.
func (v *Vetter) vetStrings(file string, value field.Value, depth int) (err error) {
	if text, isText := value.Raw().(string); isText {
		return v.vet(file, text, depth)
	}
	inner := value.Children()
	for i := 0; i < len(inner) && err == nil; i++ {
		err = v.vetStrings(file, inner[i], depth)
	}
	return err
}

// mayExpand spares most files a second parsing: those with no anchor, or no alias.
func mayExpand(text string) bool {
	starts := func(sign string) bool {
		for rest, found := text, true; found; {
			var before string
			if before, rest, found = strings.Cut(rest, sign); found && rest != "" && !strings.ContainsAny(rest[:1], space+sign) &&
				(before == "" || strings.ContainsAny(before[len(before)-1:], space+"[{,:")) {
				return true
			}
		}
		return false
	}
	return starts("&") && starts("*")
}

// VetDepth returns an error for what another library has read, if that is nested too deeply.
func VetDepth(file string, value any) error {
	if !within(field.From(value), MaxDepth) {
		return &Error{File: file, Err: tooDeep()}
	}
	return nil
}

func within(value field.Value, depth int) bool {
	return depth >= 0 && !slices.ContainsFunc(value.Children(), func(inner field.Value) bool { return !within(inner, depth-1) })
}
