package apply

import (
	"context"
	"fmt"
	"reflect"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
)

// assessDefinition decides on a CRD of a chart's crds/, which no record holds.
func (a *Applier) assessDefinition(ctx context.Context, s *Step) error {
	s.Action = Unchanged
	versions, live := field.Of(s.Body).At("spec", "versions"), field.Of(s.Live)
	if owner := OwnerOf(s.Live); owner.Name != "" && owner != a.Owner {
		a.Warn(fmt.Sprintf("%s belongs to release %s, and is left as it is", s.Key, owner.Name))
		return nil
	}
	for _, stored := range live.At("status", "storedVersions").Texts() {
		if !versions.Find("name", stored).Exists() {
			a.Warn(fmt.Sprintf("%s is not upgraded: objects are stored as %s, which the chart's CRD drops", s.Key, stored))
			return nil
		}
	}
	if covers(s.Live.Object, s.Body.Object) && reflect.DeepEqual(versions.Raw(), live.At("spec", "versions").Raw()) {
		return nil
	}
	// Only the server knows whether the difference is more than spelling.
	would, err := a.send(ctx, s, true)
	if kube.LacksRight(err) {
		a.Warn(fmt.Sprintf("%s is not upgraded: %v", s.Key, err))
	} else if err != nil || would.GetGeneration() != s.Live.GetGeneration() || !covers(live.At("metadata").Raw(), field.Of(s.Body).At("metadata").Raw()) {
		s.Action = Update
	}
	return ctx.Err()
}
