package health

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/resource"

	"landfall.dev/landfall/internal/field"
)

func claim(s subject) Result {
	switch s.status.At("phase").Text() {
	case "Bound":
		return boundClaim(s)
	case "Lost":
		return verdict(Failed, "ClaimLost", "its volume "+s.spec.At("volumeName").Text()+" is gone")
	}
	return verdict(Progressing, "Pending", "waiting for a volume")
}

// boundClaim is Healthy during a resize: the volume is usable, and the resize
// may finish only when a pod next mounts it.
func boundClaim(s subject) Result {
	for _, name := range []string{"ControllerResizeError", "NodeResizeError", "ModifyVolumeError"} {
		if failure := s.condition(name); failure.isTrue() {
			return verdict(Degraded, name, detailed("the volume could not be changed", failure.message()))
		}
	}
	want, got := s.spec.At("resources", "requests", "storage").Text(), s.status.At("capacity", "storage").Text()
	if smaller(got, want) {
		return verdict(Healthy, "Resizing", "bound, growing from "+got+" to "+want)
	}
	return verdict(Healthy, "Bound", detailed("bound", got))
}

func smaller(a, b string) bool {
	if a == b {
		return false
	}
	first, errFirst := resource.ParseQuantity(a)
	second, errSecond := resource.ParseQuantity(b)
	return errFirst == nil && errSecond == nil && first.AsApproximateFloat64() < second.AsApproximateFloat64()
}

func volume(s subject) Result {
	switch s.status.At("phase").Text() {
	case "Bound":
		return verdict(Healthy, "Bound", "bound to claim "+s.spec.At("claimRef", "name").Text())
	case "Available":
		return verdict(Healthy, "Available", "available for a claim")
	case "Released":
		return verdict(Suspended, "Released", "its claim was deleted; no other can bind until it is reclaimed")
	case "Failed":
		return quoted(Failed, s.status, "ReclaimFailed", "could not be reclaimed")
	}
	return verdict(Progressing, "Pending", "not available yet")
}

func volumeAttachment(s subject) Result {
	node := s.spec.At("nodeName").Text()
	switch {
	case s.status.At("detachError").Exists():
		return quoted(Degraded, s.status.At("detachError"), "DetachError", "cannot detach from node "+node)
	case s.status.At("attached").True():
		return verdict(Healthy, "Attached", "attached to node "+node)
	case s.status.At("attachError").Exists():
		return quoted(Degraded, s.status.At("attachError"), "AttachError", "cannot attach to node "+node)
	}
	return verdict(Progressing, "Attaching", "attaching to node "+node)
}

func resourceClaim(s subject) Result {
	if !s.status.At("allocation").Exists() {
		// Devices are allocated when a pod needs them, and that pod is waited for.
		result := verdict(Progressing, "Pending", "waiting for a pod that uses it to be scheduled")
		result.Advisory = true
		return result
	}
	for _, device := range s.status.At("devices").List() {
		if ready := readyCondition(device); ready.isFalse() {
			return verdict(
				Progressing,
				"DeviceNotReady",
				detailed("device "+device.At("device").Text()+" is not ready", cmp.Or(ready.message(), ready.reason())),
			)
		}
	}
	return verdict(Healthy, "Allocated", counted(int64(len(s.status.At("allocation", "devices", "results").List())), "device")+" allocated")
}

func readyCondition(part field.Value) condition {
	return condition{part.At("conditions").Find("type", "Ready")}
}
