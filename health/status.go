package health

// Status is the state of one object.
type Status string

// The statuses.
const (
	// Healthy means that there is evidence that the object works as specified.
	Healthy Status = "Healthy"
	// Suspended means that the object is paused on purpose.
	Suspended Status = "Suspended"
	// Progressing means that the object is on its way to Healthy.
	Progressing Status = "Progressing"
	// Terminating means that the object is being deleted.
	Terminating Status = "Terminating"
	// Unknown means that the object could not be read, or says nothing usable.
	Unknown Status = "Unknown"
	// Missing means that the object is known not to exist.
	Missing Status = "Missing"
	// Degraded means that something is wrong and may heal.
	Degraded Status = "Degraded"
	// Failed means that something is wrong and will not heal without a change.
	Failed Status = "Failed"
)

// Severity ranks statuses from Healthy (0) up to Failed.
func (s Status) Severity() int {
	switch s {
	case Healthy:
		return 0
	case Suspended:
		return 1
	case Progressing:
		return 2
	case Terminating:
		return 3
	case Missing:
		return 5
	case Degraded:
		return 6
	case Failed:
		return 7
	}
	return 4
}

// Result is the health of one object.
type Result struct {
	Status Status `json:"status"`
	// Reason is one CamelCase word for programs. It is never empty.
	Reason string `json:"reason"`
	// Message is one line for people, such as "0 of 3 new pods ready".
	Message string `json:"message"`
	// Basis names the fields or the rule that a custom resource was judged by.
	Basis string `json:"basis,omitempty"`
	// Advisory marks an object that a deploy should not wait for, such as an
	// Ingress without an address.
	Advisory bool `json:"advisory,omitempty"`
}

// Reasons that other packages act on.
const (
	// ReasonNotObserved is given to an object whose controller has not seen its latest change.
	ReasonNotObserved = "GenerationNotObserved"
	// ReasonNoStatus is given to a custom resource that has no status at all.
	ReasonNoStatus = "NoStatus"
	// ReasonNoEvidence is given to one whose status says nothing about health.
	ReasonNoEvidence = "NoEvidence"
	// ReasonExists is given to an object that is Healthy merely by existing,
	// because its kind reports no state.
	ReasonExists = "Exists"
)
