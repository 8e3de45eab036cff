package diagnose

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

func (e *examination) claim() {
	if e.report.Status != health.Progressing {
		return
	}
	if cause, found := e.unbound(e.obj); found {
		e.add(cause)
	}
}

// blameClaims adds the causes that lie in the pod's claims, and reports whether there are any.
func (p pod) blameClaims() bool {
	blamed := false
	for _, volume := range p.spec.At("volumes").List() {
		name := volume.At("persistentVolumeClaim", "claimName").Text()
		if volume.At("ephemeral").Exists() {
			name = p.obj.GetName() + "-" + volume.At("name").Text()
		}
		if name == "" {
			continue
		}
		key := object.NewKey(object.Claim, p.obj.GetNamespace(), name)
		claim, known := p.e.cluster.Get(key)
		cause, found := missing(key, p.field("volumes")), known
		if claim != nil {
			cause, found = p.e.unbound(claim)
			cause.Field = ""
		}
		if found && cause.Class != Advisory {
			p.add(cause)
			blamed = true
		}
	}
	return blamed
}

// unbound explains a claim that has no volume.
func (e *examination) unbound(claim *unstructured.Unstructured) (Cause, bool) {
	root := field.Of(claim)
	if root.At("status", "phase").Text() == "Bound" {
		return Cause{}, false
	}
	name, about := root.At("spec", "storageClassName").Text(), "claim "+claim.GetName()
	failure := newest(e.cluster.Warnings(claim), withReason("ProvisioningFailed", "FailedBinding", "VolumeMismatch"))
	noVolume := Cause{
		Class: MayHeal, Reason: "NoVolume", Subject: claim.GetName(), Message: about + " has no StorageClass, and no PersistentVolume matches it",
		Fix: "name a StorageClass, make one the default, or create a volume", Field: "spec.storageClassName",
	}
	if name == "" {
		return noVolume, e.overdue(claim)
	}
	key := object.NewKey(object.StorageClass, "", name)
	class, known := e.cluster.Get(key)
	switch chosen := root.At("metadata", "annotations", "volume.kubernetes.io/selected-node").Exists(); {
	case class == nil && mentions(failure.message(), "storageclass") && mentions(failure.message(), "not found"):
		return missing(key, "spec.storageClassName"), true
	case class == nil && known:
		// A volume made by hand may bear the name of a class that does not exist.
		return missing(key, "spec.storageClassName"), e.overdue(claim)
	case !chosen && e.awaitsConsumer(claim, class):
		return Cause{Class: Advisory, Reason: ReasonAwaitsConsumer, Message: about + " gets its volume when a pod first uses it"}, true
	case failure.Exists() && !mentions(failure.message(), "not found", "deadline"):
		return Cause{
			Class: MayHeal, Reason: "ProvisioningFailed", Subject: claim.GetName(), Message: about + " gets no volume: " + failure.message(),
			Fix: "check the provisioner and the claim's size and access modes", Retried: true, TriedAt: failure.time(),
		}, true
	case field.Of(class).At("provisioner").Text() == "kubernetes.io/no-provisioner":
		noVolume.Message = "no PersistentVolume of class " + name + " matches " + about + ", and the class makes none"
		return noVolume, e.overdue(claim)
	}
	return Cause{
		Class: Undecidable, Reason: "AwaitsProvisioner", Subject: claim.GetName(), Evidence: quote(failure.message()),
		Message: about + " waits for a volume from " + field.Of(class).At("provisioner").Text(), Fix: "check that this provisioner runs",
	}, class != nil && e.overdue(claim)
}

// awaitsConsumer asks the claim's Events if its class may not be read.
func (e *examination) awaitsConsumer(claim, class *unstructured.Unstructured) bool {
	if class != nil {
		return field.Of(class).At("volumeBindingMode").Text() == "WaitForFirstConsumer"
	}
	return newest(e.cluster.Events(claim), withReason("WaitForFirstConsumer")).Exists()
}

// overdue reports whether obj is too old for its state to be the ordinary first moment.
func (e *examination) overdue(obj *unstructured.Unstructured) bool {
	due := obj.GetCreationTimestamp().Add(2 * time.Second)
	e.recheckAt(due)
	return !obj.GetCreationTimestamp().Time.IsZero() && !e.now.Before(due)
}
