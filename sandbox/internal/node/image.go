package node

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/util/parsers"
)

// pull acts out a registry by the image's name. It reports whether the image is there.
func (c *container) pull(now time.Time) bool {
	image := c.spec.Image
	if _, _, _, err := parsers.ParseImageName(image); err != nil {
		message := fmt.Sprintf("Failed to apply default image tag %q: %v", image, err)
		c.warn("InspectFailed", message)
		return c.refuse(now, "InvalidImageName", message)
	}
	if c.spec.ImagePullPolicy == corev1.PullNever && strings.Contains(image, "absent") {
		message := fmt.Sprintf("Container image %q is not present with pull policy of Never", image)
		c.warn("ErrImageNeverPull", message)
		return c.refuse(now, "ErrImageNeverPull", message)
	}
	if now.Before(c.pullAt) {
		c.wait("ImagePullBackOff", fmt.Sprintf("Back-off pulling image %q: ErrImagePull: %s", image, c.pullError), c.pullAt)
		c.warn("Failed", "Error: ImagePullBackOff")
		return false
	}
	if c.pullError = c.registryError(now); c.pullError == "" {
		return true
	}
	c.pullDelay = c.pod.nextDelay(c.pullDelay)
	c.pullAt = now.Add(c.pullDelay)
	c.warn("Failed", fmt.Sprintf("Failed to pull image %q: %s", image, c.pullError))
	c.warn("Failed", "Error: ErrImagePull")
	c.wait("ErrImagePull", c.pullError, now.Add(c.pod.backoff/10))
	return false
}

func (c *container) refuse(now time.Time, reason, message string) bool {
	c.warn("Failed", "Error: "+reason)
	c.wait(reason, message, now.Add(c.pod.backoff))
	return false
}

func (c *container) registryError(now time.Time) string {
	image := c.spec.Image
	host, _, _ := strings.Cut(image, "/")
	_, tag, _, _ := parsers.ParseImageName(image)
	prefix := fmt.Sprintf("failed to pull and unpack image %[1]q: failed to resolve reference %[1]q: ", image)
	answered := func(status string) string {
		return fmt.Sprintf("%spulling from host %s failed with status code [manifests %s]: %s", prefix, host, tag, status)
	}
	switch {
	case strings.Contains(image, "missing"):
		return "rpc error: code = NotFound desc = " + prefix + image + ": not found"
	case strings.Contains(image, "private/") && !c.pod.hasPullSecret():
		return answered("401 Unauthorized")
	case strings.Contains(image, "flaky/") && now.Sub(c.pod.started) < c.pod.backoff*3/2:
		return answered("503 Service Unavailable")
	}
	return ""
}
