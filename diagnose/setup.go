package diagnose

import (
	"fmt"
	"strings"
	"time"
)

// misconfigured explains CreateContainerConfigError.
func (c container) misconfigured(message string) {
	switch {
	case mentions(message, "runasnonroot", "breaks non-root policy"):
		said, _, _ := strings.Cut(message, " (pod: ")
		c.add(runsAsRoot(c.name, said, c.field("securityContext")))
	case !c.blameReference(c.name, message):
		c.add(Cause{
			Class: MayHeal, Reason: "ContainerConfigError", Subject: c.name, Message: fmt.Sprintf("%s cannot be created: %s", c, message),
			Fix: "correct what the kubelet names",
		})
	}
}

func runsAsRoot(container, said, at string) Cause {
	return Cause{
		Class: Certain, Reason: "RunsAsRoot", Subject: container, Message: container + ": " + said,
		Fix: "set runAsUser to a number other than 0", Field: at,
	}
}

// blameReference finds the references of a container or volume that the kubelet complains of.
func (p pod) blameReference(user, message string) bool {
	template, path := p.template()
	fields := map[podReference]string{}
	for _, ref := range referencesOf(template, path, p.obj.GetNamespace()) {
		fields[podReference{target: ref.target, key: ref.key, user: ref.user}] = ref.field
	}
	blamed := false
	for _, ref := range referencesOf(p.spec, "", p.obj.GetNamespace()) {
		ref.field = fields[podReference{target: ref.target, key: ref.key, user: ref.user}]
		said, accused := ref.accusedBy(message, p.e.cluster.Declared())
		if ref.user != user || !accused {
			continue
		}
		// The kubelet's word may be a minute old.
		if now, known := ref.unmet(p.e.cluster); known && now == nil {
			said = awaitRetry(said, "the kubelet")
		} else if known {
			said = *now
		}
		if !blamed || said.Class.Faulty() {
			p.add(said)
		}
		if blamed = true; ref.key != "" {
			break
		}
	}
	return blamed
}

func (r podReference) accusedBy(message string, declared *Declared) (Cause, bool) {
	if strings.Contains(message, fmt.Sprintf("%s %q not found", strings.ToLower(r.target.Kind), r.target.Name)) {
		return missing(r.target, r.field), true
	}
	named := strings.HasSuffix(message, fmt.Sprintf("find key %s in %s %s/%s", r.key, r.target.Kind, r.target.Namespace, r.target.Name)) ||
		strings.Contains(message, "non-existent") && strings.HasSuffix(strings.TrimSuffix(message, "]"), "key: "+r.key)
	return r.missingKey(declared), r.key != "" && named
}

// notSetUp explains a pod that has a node and no container yet. Only Events tell of that.
func (p pod) notSetUp() {
	if failure := p.warning(withReason("FailedCreatePodSandBox", "NetworkNotReady", "FailedPrepareDynamicResources")); failure.Exists() {
		p.add(p.retried(failure, Cause{
			Class: MayHeal, Reason: "SandboxFailed", Message: "the node cannot set up the pod: " + after(failure.message(), "desc = "),
			Fix: "check the node's network plugin and runtime",
		}))
		return
	}
	for _, volume := range p.spec.At("volumes").List() {
		name := volume.At("name").Text()
		failure := p.warning(func(v event) bool {
			return v.reason() == "FailedMount" && between(v.message(), `volume "`, `"`) == name
		})
		if failure.Exists() && !p.blameReference(name, failure.message()) {
			p.add(p.mountFailed(failure))
		}
	}
	// The Events of a claim's volume bear the name of the PersistentVolume.
	failure := p.warning(func(v event) bool {
		name := between(v.message(), `volume "`, `"`)
		return withReason("FailedAttachVolume", "FailedMount", "FailedMapVolume")(v) && name != "" && !p.spec.At("volumes").Find("name", name).Exists()
	})
	if failure.Exists() {
		p.add(p.mountFailed(failure))
	}
}

func (p pod) mountFailed(failure event) Cause {
	name := between(failure.message(), `volume "`, `"`)
	cause := Cause{
		Class: MayHeal, Reason: "MountFailed", Subject: name,
		Message: fmt.Sprintf("volume %s cannot be mounted: %s", name, after(failure.message(), `" : `)),
		Fix:     "correct the volume, or what it points at", Field: p.field("volumes"),
	}
	switch {
	case failure.reason() == "FailedAttachVolume" || mentions(cause.Message, "timed out waiting"):
		// Moving a disk between nodes takes minutes, and is reported once.
		cause.Class, cause.Reason, cause.Message = Undecidable, "AttachPending", failure.message()
		cause.Fix = "if an old pod holds the volume, use the Recreate strategy"
	case !strings.Contains(cause.Message, "hostPath"):
		// A driver's success is not reported, so only a fresh failure shows that this still holds.
		cause = p.retried(failure, cause)
	}
	return cause
}

func (p pod) retried(failure event, cause Cause) Cause {
	cause.Retried, cause.TriedAt = true, failure.time()
	// The kubelet tries a mount at least every two minutes.
	if stale := failure.time().Add(3 * time.Minute); p.e.now.After(stale) {
		cause.Class = Undecidable
	} else {
		p.e.recheckAt(stale)
	}
	return cause
}
