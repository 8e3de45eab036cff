package health

import (
	"strings"
	"time"

	"landfall.dev/landfall/internal/field"
)

// changedImage returns a container that still runs an image other than the one
// in the pod's spec, and that wanted image.
func changedImage(s subject) (name, image string) {
	if s.generation() == 1 {
		return "", "" // never edited
	}
	for _, lists := range [][2]string{{"containers", "containerStatuses"}, {"initContainers", "initContainerStatuses"}} {
		for _, container := range s.spec.At(lists[0]).List() {
			name, image = container.At("name").Text(), container.At("image").Text()
			status := s.status.At(lists[1]).Find("name", name)
			running := status.At("state", "running")
			if !running.Exists() || runsImage(status, image) {
				continue
			}
			// A runtime may name the image by any of its tags. A container that
			// started after the last edit runs the right one under another name.
			if edited := lastSpecEdit(s); edited.IsZero() || !running.At("startedAt").Time().After(edited) {
				return name, image
			}
		}
	}
	return "", ""
}

// lastSpecEdit returns the latest time at which the spec may have changed, or
// the zero time for an object without managed fields.
func lastSpecEdit(s subject) time.Time {
	var last time.Time
	for _, entry := range s.meta.At("managedFields").List() {
		fields := entry.At("fieldsV1")
		if entry.At("subresource").Text() == "status" || fields.Exists() && !fields.At("f:spec").Exists() {
			continue
		}
		if at := entry.At("time").Time(); at.After(last) {
			last = at
		}
	}
	return last
}

// runsImage is false only if the status positively names another image.
func runsImage(status field.Value, image string) bool {
	want, got := parseImage(image), parseImage(status.At("image").Text())
	if want.digest != "" {
		_, pulled, _ := strings.Cut(status.At("imageID").Text(), "@")
		return want.digest == got.digest || want.digest == pulled || got.digest == "" && pulled == ""
	}
	if image == "" || got.name == "" || got.name == "sha256" {
		return true
	}
	// The runtime completes a short name with a registry of its choice.
	sameName := got.name == want.name || strings.HasSuffix(got.name, "/"+want.name)
	return sameName && (got.tag == want.tag || got.tag == "")
}

type imageName struct{ name, tag, digest string }

func parseImage(text string) imageName {
	var image imageName
	image.name, image.digest, _ = strings.Cut(text, "@")
	if colon := strings.LastIndexByte(image.name, ':'); colon > strings.LastIndexByte(image.name, '/') {
		image.name, image.tag = image.name[:colon], image.name[colon+1:]
	} else if image.digest == "" {
		image.tag = "latest"
	}
	for _, implied := range []string{"index.docker.io/", "docker.io/", "library/"} {
		image.name = strings.TrimPrefix(image.name, implied)
	}
	return image
}
