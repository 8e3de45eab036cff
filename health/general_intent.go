package health

import (
	"strings"

	"landfall.dev/landfall/internal/field"
)

// pausedOnPurpose finds a flag or an annotation that tells the operator to rest.
func pausedOnPurpose(s subject) (Result, bool) {
	basis := ""
	for _, name := range []string{"suspend", "suspended", "paused", "pause", "hibernate", "hibernated", "stopped"} {
		if s.spec.At(name).True() {
			basis = "spec." + name
			break
		}
	}
	if basis == "" {
		basis = pauseAnnotation(s)
	}
	if basis == "" {
		return Result{}, false
	}
	reason := "Suspended"
	if strings.Contains(basis, "hibernat") {
		reason = "Hibernated"
	}
	return Result{Status: Suspended, Reason: reason, Message: "paused by " + basis, Basis: basis}, true
}

func pauseAnnotation(s subject) string {
	found := ""
	for name, raw := range s.meta.At("annotations").Map() {
		value := field.From(raw)
		if !value.True() && value.Text() != "" && value.Text() != "on" {
			continue
		}
		switch name[strings.LastIndexByte(name, '/')+1:] {
		case "paused", "pause", "suspend", "suspended", "hibernate", "hibernation", "pause-reconcile", "pause-reconciliation",
			"reconcile-paused", "reconciliation-paused":
			found = max(found, "annotation "+name)
		}
	}
	return found
}

// laggingGeneration returns the status field that shows that the operator has
// not seen the present spec. A value that is no number, such as a hash, shows nothing.
func laggingGeneration(s subject) string {
	for _, name := range []string{"observedGeneration", "lastObservedGeneration", "reconciledGeneration",
		"lastReconciledGeneration", "processedGeneration", "syncedGeneration", "lastAppliedGeneration"} {
		if observed := s.status.At(name); observed.Exists() {
			if observed.IntOr(s.generation()) < s.generation() && !reportsCurrentTrouble(s) {
				return name
			}
			break
		}
	}
	return ""
}

// reportsCurrentTrouble serves operators that record a generation only once it
// has succeeded, while their conditions already say why it has not.
func reportsCurrentTrouble(s subject) bool {
	ready := readyCondition(s.status)
	return ready.isFalse() && ready.At("observedGeneration").Int() == s.generation()
}
