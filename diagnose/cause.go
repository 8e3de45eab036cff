package diagnose

import (
	"time"

	"landfall.dev/landfall/object"
)

// Class says how hopeless a cause is, and so how long a deploy should wait.
type Class string

// The classes, from the most hopeless to the least.
const (
	// Certain causes do not heal without a change.
	Certain Class = "Certain"
	// Crashing causes are containers that exit or are killed.
	Crashing Class = "Crashing"
	// MayHeal causes go away if something outside the object changes.
	MayHeal Class = "MayHeal"
	// Undecidable causes look the same as a slow start.
	Undecidable Class = "Undecidable"
	// Advisory causes are worth showing and never block.
	Advisory Class = "Advisory"
)

// Cause is one root cause, stated once however many pods it affects.
type Cause struct {
	Class Class `json:"class"`
	// Reason is one CamelCase word for programs, such as ImageNotFound.
	Reason string `json:"reason"`
	// Subject is what the cause is about: an image, a container, a Secret or a
	// node. Reason and Subject identify a cause for as long as it lasts.
	Subject string `json:"subject,omitempty"`
	// Message is one line that names the cause.
	Message string `json:"message"`
	// Fix says what to do about it.
	Fix string `json:"fix,omitempty"`
	// Field is the path to correct in the diagnosed object, such as
	// spec.template.spec.containers[0].image.
	Field string `json:"field,omitempty"`
	// Source is the file and line of that field. Callers that know it set it.
	Source string `json:"source,omitempty"`
	// Evidence quotes what the cluster said, where Message does not.
	Evidence []string `json:"evidence,omitempty"`
	// Log is the end of a crashed run's output. It may hold secrets.
	Log []string `json:"log,omitempty"`
	// Affected lists the pods, or other relatives, that show the cause.
	Affected []object.Key `json:"affected,omitempty"`

	// Crashes counts the failed runs in a row.
	Crashes int `json:"crashes,omitempty"`
	// Retried is set if only the kubelet's or a controller's next attempt can
	// show whether the cause still holds, as with an image pull.
	Retried bool `json:"-"`
	// TriedAt is when the latest failed attempt began, if that is known.
	TriedAt time.Time `json:"-"`
	// HelpComing is set if something has announced a remedy, as an autoscaler
	// does when it adds a node.
	HelpComing bool `json:"helpComing,omitempty"`
	// AwaitsEvidence is set while a log that belongs to the cause is being read.
	AwaitsEvidence bool `json:"-"`
}

// ID identifies the cause among those of one object.
func (c Cause) ID() string { return c.Reason + "/" + c.Subject }
