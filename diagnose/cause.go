package diagnose

import (
	"cmp"
	"slices"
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

	// Via is the owned object that the cause was found in, if it is not the
	// diagnosed one. Field is then a path in that object.
	Via *object.Key `json:"via,omitempty"`

	// Crashes counts the failed runs in a row.
	Crashes int `json:"crashes,omitempty"`
	// Retried is set if only the kubelet's or a controller's next attempt can
	// show whether the cause still holds, as with an image pull.
	Retried bool `json:"-"`
	// TriedAt is when the latest failed attempt is known to have been made.
	TriedAt time.Time `json:"-"`
	// FirstTried is when the attempts began. It is set if later attempts than
	// TriedAt may go unreported, as when the kubelet drops Events.
	FirstTried time.Time `json:"-"`
	// HelpComing is set if something has announced a remedy, as an autoscaler
	// does when it adds a node.
	HelpComing bool `json:"helpComing,omitempty"`
	// AwaitsEvidence is set while a log that belongs to the cause is being read.
	AwaitsEvidence bool `json:"-"`

	// wants is the object whose absence is the cause.
	wants object.Key
}

// ID identifies the cause among those of one object.
func (c Cause) ID() string { return c.Reason + "/" + c.Subject }

// Reasons that other packages act on.
const (
	// ReasonAwaitsConsumer marks a claim that binds only once a pod uses it.
	ReasonAwaitsConsumer = "AwaitsConsumer"
	// ReasonStuckOnOldRevision marks the pods that keep a StatefulSet from
	// rolling out, because they are outdated and not ready.
	ReasonStuckOnOldRevision = "StuckOnOldRevision"
	// ReasonQueued marks a Job that a queue has suspended.
	ReasonQueued = "Queued"
)

// Faulty reports whether the class says that something is wrong, and not just slow.
func (c Class) Faulty() bool { return c == Certain || c == Crashing || c == MayHeal }

func (c Class) rank() int {
	return slices.Index([]Class{Certain, Crashing, MayHeal, Undecidable, Advisory}, c)
}

// Merge states each cause once, with all that it affects, and puts the worst first.
func Merge(causes []Cause) []Cause {
	var merged []Cause
	index := map[string]int{}
	for _, cause := range causes {
		at, seen := index[cause.ID()]
		if !seen {
			index[cause.ID()] = len(merged)
			cause.Affected = slices.Clone(cause.Affected)
			merged = append(merged, cause)
			continue
		}
		kept := merged[at]
		affected, helped := append(kept.Affected, cause.Affected...), kept.HelpComing || cause.HelpComing
		if cause.outweighs(kept) {
			kept = cause
		}
		kept.Affected, kept.HelpComing = affected, helped
		merged[at] = kept
	}
	slices.SortStableFunc(merged, func(a, b Cause) int { return cmp.Compare(a.Class.rank(), b.Class.rank()) })
	return merged
}

func (c Cause) outweighs(other Cause) bool {
	return cmp.Or(cmp.Compare(other.Class.rank(), c.Class.rank()), cmp.Compare(c.Crashes, other.Crashes), c.TriedAt.Compare(other.TriedAt)) > 0
}
