package apply

import (
	"context"
	"fmt"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/object"
)

// RecreateAnnotation, set to "true", lets an object be deleted and made anew when an immutable field changes.
const RecreateAnnotation = "landfall.dev/recreate"

// immutableWords are the ways in which the server's validation says so.
var immutableWords = regexp.MustCompile(`(?i)immutable|may not (be )?change|cannot change|can(no| no|')t be (changed|updated)` +
	`|updates to [\w. ]+ (for fields other than|are forbidden)|may not be (updated|modified)`)

func immutable(err error) bool {
	return apierrors.IsInvalid(err) && immutableWords.MatchString(err.Error())
}

// HoldsData reports whether deleting an object of this kind loses data.
func HoldsData(key object.Key) bool {
	kind := key.GroupKind()
	return kind == object.Claim || kind == object.Volume || kind == object.Namespace || kind == object.CRD
}

func takesClaimsAlong(live field.Value) bool {
	return live.At("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted").Text() == "Delete"
}

func (a *Applier) mayRecreate(s *Step) bool {
	asked := a.Recreate || field.Of(s.Body).At("metadata", "annotations", RecreateAnnotation).True()
	return s.Key.GroupKind() == object.Job || asked && !HoldsData(s.Key) && !takesClaimsAlong(field.Of(s.Live))
}

func (a *Applier) recreate(ctx context.Context, s *Step) error {
	// The server validates and admits an object before it finds that the name is taken.
	_, err := a.Client.Send(ctx, asCreate(a.request(s, Manager, true), s), s.Body.Object)
	if err != nil && !apierrors.IsAlreadyExists(err) && !heldByItself(err, s) {
		return fmt.Errorf("it was not recreated, because the replacement is refused: %w", err)
	}
	if s.Action, s.Result = Recreate, s.Body; a.DryRun {
		return nil
	}
	s.Attempted = true
	if err := a.Client.Delete(ctx, s.Resource, s.Key.Namespace, s.Key.Name, kube.SameAs(s.Live)); err != nil && !apierrors.IsConflict(err) {
		return err
	} else if err := a.AwaitGone(ctx, s.Live); err != nil {
		return err
	}
	s.Result, err = a.insist(ctx, s)
	return err
}

var allocatedPort = regexp.MustCompile(`Invalid value: (\d+): provided port is already allocated`)

// heldByItself reports whether a Service is refused only for a node port that its predecessor has.
func heldByItself(err error, s *Step) bool {
	port := allocatedPort.FindStringSubmatch(err.Error())
	return port != nil && field.Of(s.Live).At("spec", "ports").Find("nodePort", port[1]).Exists()
}
