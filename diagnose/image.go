package diagnose

import (
	"strings"

	"landfall.dev/landfall/internal/instant"
	"landfall.dev/landfall/object"
)

func (c container) pullFailed(reason, message string) {
	image := c.own.At("image").Text()
	if image == "" {
		image = c.state.At("image").Text()
	}
	failure := c.warning(func(v event) bool { return v.about(c.name) && strings.HasPrefix(v.message(), "Failed to pull image") })
	// Older kubelets leave the error out of the back-off message.
	if reason == "ImagePullBackOff" && !strings.Contains(message, `": `) && failure.Exists() {
		message = failure.message()
	}
	cause := pullCause(image, reason, message)
	cause.Field = c.field("image")
	if cause.Retried = reason != "InvalidImageName" && reason != "ErrImageNeverPull"; cause.Retried {
		cause.TriedAt, cause.FirstTried = instant.Latest(c.created(), failure.time()), c.created()
	}
	if cause.Reason == "ImageAccessDenied" {
		c.blamePullSecret(&cause)
	}
	c.add(cause)
}

func pullCause(image, reason, message string) Cause {
	said := after(message, "ErrImagePull: ")
	cause := Cause{Class: MayHeal, Subject: image, Evidence: quote(said)}
	// An image may well be called "not-found" or "401".
	words := strings.ReplaceAll(said, image, "")
	brief := after(said, `"`+image+`": `)
	switch {
	case reason == "InvalidImageName":
		return invalidImage(image, brief)
	case reason == "ErrImageNeverPull":
		cause.Reason, cause.Message = "ImageNotOnNode", "image "+image+" is not present on the node, and its pull policy is Never"
		cause.Class, cause.Evidence, cause.Fix = Certain, nil, "load the image onto the node, or change imagePullPolicy"
	case mentions(words, "no match for platform", "no matching manifest", "no image found in manifest list", "no image found in image index"):
		cause.Class, cause.Reason, cause.Message = Certain, "ImagePlatformMismatch", "image "+image+" has no build for the node's platform"
		cause.Fix = "build it for that platform, or choose nodes with kubernetes.io/arch"
	case mentions(words, "toomanyrequests", "too many requests", "rate limit", "qps exceeded"):
		cause.Reason, cause.Message = "RegistryRateLimited", "the pull of "+image+" is rate-limited"
		cause.Fix = "pull with credentials or through a mirror"
	case mentions(words, "unauthorized", "forbidden", "access denied", "denied:", "authentication required", "authorization failed", "no basic auth"):
		cause.Reason, cause.Message, cause.Evidence = "ImageAccessDenied", "the registry denies access to image "+image+": "+brief, nil
		cause.Fix = "check the repository's name, and the pod's imagePullSecrets"
	case mentions(words, "code = notfound", "manifest unknown", "name unknown", "404 not found") || strings.HasSuffix(words, "not found"):
		cause.Class, cause.Reason, cause.Message, cause.Evidence = Certain, "ImageNotFound", "image "+image+" not found", nil
		cause.Fix = "push the tag, or correct the name"
	case mentions(words, "status code", "unexpected status", "dial tcp", "no such host", "timeout", "x509", "tls:", "connection re", "http response", "eof"):
		cause.Reason, cause.Message, cause.Evidence = "RegistryUnavailable", "cannot pull "+image+": "+brief, nil
		cause.Fix = "check the registry's address, and that the nodes reach and trust it"
	default:
		cause.Reason, cause.Message, cause.Evidence = "ImagePullFailed", "cannot pull "+image+": "+brief, nil
		cause.Fix = "check the image's name and the node's runtime"
	}
	return cause
}

func invalidImage(image, why string) Cause {
	return Cause{Class: Certain, Reason: "InvalidImageName", Subject: image, Message: "invalid image name " + image + ": " + why, Fix: "correct the name"}
}

// blamePullSecret names the deeper cause, if the credentials do not exist.
func (c container) blamePullSecret(cause *Cause) {
	for _, ref := range c.spec.At("imagePullSecrets").List() {
		key := object.NewKey(object.Secret, c.obj.GetNamespace(), ref.At("name").Text())
		if obj, known := c.e.cluster.Get(key); obj == nil && known {
			cause.Message = "pull Secret " + key.Name + " does not exist, so " + cause.Message
			cause.Fix, cause.Field = "create the Secret, or correct its name", c.pod.field("imagePullSecrets")
			return
		}
	}
}
