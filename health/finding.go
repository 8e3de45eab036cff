package health

import (
	"cmp"
	"strings"

	"landfall.dev/landfall/internal/field"
)

// rank orders the findings of the general reader: the highest one decides.
//
// A summary speaks for the whole object, as Ready and phase do. A detail speaks
// for one part or feature. An operator that sums up its object as well is
// believed over the details, which may be optional or left over.
type rank uint8

const (
	noFinding     rank = iota
	hintGood           // nothing but the absence of a fault, or a message
	hintWorking        // an early milestone, or pods that may not be ready
	hintFault          // a message that sounds bad
	detailGood         //
	detailUnmet        //
	detailWorking      //
	detailFault        //
	summaryGood        //
	summaryUnsure      //
	summaryUnmet       // not good, and silent on why
	summaryWorking
	summaryLeaving
	summaryPaused
	summaryFault
	summaryTerminal
)

func (r rank) status() Status {
	switch r {
	case hintGood, detailGood, summaryGood:
		return Healthy
	case hintWorking, detailWorking, summaryWorking:
		return Progressing
	case hintFault, detailUnmet, detailFault, summaryUnmet, summaryFault:
		return Degraded
	case summaryLeaving:
		return Terminating
	case summaryPaused:
		return Suspended
	case summaryTerminal:
		return Failed
	}
	return Unknown
}

// rankOf places a tone. A detail never pauses, deletes or fails the whole.
func rankOf(t tone, summary bool) rank {
	whole, part := noFinding, noFinding
	switch {
	case t.positive():
		whole, part = summaryGood, detailGood
	case t.underWay():
		whole, part = summaryWorking, detailWorking
	case t == lacking:
		whole, part = summaryUnmet, detailUnmet
	case t == bad:
		whole, part = summaryFault, detailFault
	case t == terminal:
		whole, part = summaryTerminal, detailFault
	case t == paused:
		whole = summaryPaused
	case t == leaving:
		whole, part = summaryLeaving, detailWorking
	case t == unsure:
		whole, part = summaryUnsure, hintWorking
	}
	if summary {
		return whole
	}
	return part
}

// finding is one thing that a status says.
type finding struct {
	rank rank
	// name is the field or the condition's type, and value is what it holds.
	at          place
	name, value string
	condition   bool
	// reason and message are the operator's own, where it gives any.
	reason, message string
}

// lifecycle reports whether good news is only that the object was started, reconciled or ended.
func (f finding) lifecycle() bool {
	if f.condition {
		reconciled := strings.HasPrefix(f.reason, "Reconcil") || strings.HasPrefix(f.name, "Reconcil")
		return reconciled || f.name == "Synced" || f.name == "Running" || f.name == "Deployed"
	}
	_, last := ends(f.value)
	started := toneOf(f.value) == running || last == "deployed" || last == "created" || last == "installed" || last == "provisioned"
	return last == "completed" || last == "finished" || started && !sumsUp(last)
}

// past reports whether a finding is about an earlier piece of work, such as the last backup.
func (f finding) past() bool {
	first, _ := ends(f.name)
	return first == "last" || f.reason == "Error" && f.at.depth > 1 || strings.Contains(f.at.path, ".last")
}

// outranks is a total order, so that the order of a map's keys never matters.
func (f finding) outranks(other finding) bool {
	return cmp.Or(
		cmp.Compare(f.rank, other.rank),
		cmp.Compare(f.clarity(), other.clarity()),
		cmp.Compare(other.at.path, f.at.path),
		cmp.Compare(other.name, f.name),
	) > 0
}

// clarity prefers, among equals, the finding that tells a person most.
func (f finding) clarity() int {
	clarity := -f.at.depth
	if f.message != "" {
		clarity += maxDepth
	}
	if f.name == "Ready" {
		clarity += maxDepth + 1
	}
	return clarity
}

func (f finding) result() Result {
	status := f.rank.status()
	fallback, basis := asReason(f.value, string(status)), f.at.path+"."+f.name
	if f.condition {
		basis = f.at.path + "[" + f.name + "]"
	}
	if value := field.From(f.value); value.True() {
		fallback = asReason(f.name, string(status))
	} else if value.False() {
		fallback = "Not" + asReason(f.name, "Ready")
	}
	if f.value != "" {
		basis += "=" + f.value
	}
	message := f.message
	if message == "" {
		message = detailed(f.name+" is "+cmp.Or(f.value, "reported"), f.reason)
	}
	if f.at.part != "" && status != Healthy {
		message = f.at.part + ": " + message
	}
	return Result{Status: status, Reason: asReason(f.reason, fallback), Message: message, Basis: basis}
}
