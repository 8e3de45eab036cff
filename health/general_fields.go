package health

import (
	"cmp"
	"strconv"
	"strings"

	"landfall.dev/landfall/internal/field"
)

// role is what a status field is for, going by its name.
type role uint8

const (
	otherRole role = iota
	stateRole
	conditionsRole
	errorRole
	messageRole
	bygone // about the past or about wishes, not about the present
)

// key is the name of a status field.
type key struct {
	name, first, last string
	role              role
	// plain is set for a name of one word.
	plain bool
}

func readKey(name string) key {
	k := key{name: name}
	k.first, k.last = ends(name)
	k.plain = len(k.first) == len(name)
	switch k.last {
	case "phase", "state", "status", "health", "stage", "result", "outcome", "lifecycle":
		k.role = stateRole
	case "conditions", "condition":
		k.role = conditionsRole
	case "error", "errors", "err", "failure", "failures":
		k.role = errorRole
	case "message", "msg", "reason", "description":
		k.role = messageRole
		if k.first == "error" || k.first == "failure" || k.first == "err" {
			k.role = errorRole
		}
	case "history", "histories", "events", "transitions", "spec", "template", "labels", "annotations", "selector", "config", "configuration":
		k.role = bygone
	}
	switch k.first {
	case "previous", "prev", "old", "prior":
		k.role = bygone
	case "desired", "target", "requested", "expected":
		if k.role == stateRole {
			k.role = bygone
		}
	}
	return k
}

// speaksForWhole tells "phase" and "clusterState" from "backupState".
func (r *reading) speaksForWhole(k key) bool {
	if k.plain {
		return true
	}
	switch k.first {
	case "current", "overall", "observed", "printable", "display", "summary", "health", "lifecycle", "resource",
		"reconcile", "reconciliation", "provisioning", "deployment", "update", "sync":
		return true
	}
	return k.first != "" && strings.Contains(asciiLower(r.kind.Kind), k.first)
}

func (r *reading) readText(at place, part field.Value, k key, text string) {
	value := field.From(text)
	switch {
	case text == "" && k.role == errorRole && at.whole:
		r.add(finding{rank: hintGood, at: at, name: k.name, message: "reports no error"})
	case text == "":
	case k.role == stateRole:
		r.readState(at, part, k.name, text, at.whole && r.speaksForWhole(k))
	case value.True() || value.False():
		r.readFlag(at, part, k, value.True())
	case k.role == errorRole:
		r.readError(at, k, value)
	case k.role == messageRole && at.whole:
		r.readMessage(at, k, text)
	case strings.Contains(text, "/") && (k.first == "ready" || k.last == "ready" || k.last == "replicas"):
		r.readRatio(at, k, text)
	case k.plain && toneOfWord(k.first) == good && !strings.HasSuffix(k.first, "ed"):
		// A field named for a goal holds the answer, as in "valid: Invalid".
		r.readState(at, part, k.name, text, at.whole)
	}
}

func (r *reading) readState(at place, part field.Value, name, text string, summary bool) {
	f := finding{at: at, name: name, value: text, reason: part.At("reason").Text(), message: explanation(part)}
	state := toneOfState(text)
	switch {
	case state == lacking:
		if state = explained(f.reason, f.message); state == lacking && f.reason+f.message == "" && unfinished(text) {
			state = working
		}
	case r.run && (state == running || strings.EqualFold(text, "created")):
		state = working
	case r.run && summary && endedBadly(text):
		state = terminal
	case state == terminal:
		state = bad // only a condition is a promise not to retry
	}
	f.rank = rankOf(state, summary)
	r.add(f)
}

// unfinished reports whether a state that is short of good is one that objects pass through.
func unfinished(text string) bool {
	_, last := ends(text)
	return last == "ready" || last == "yellow"
}

// endedBadly reports whether the state of a run is one that it never leaves.
func endedBadly(text string) bool {
	_, last := ends(text)
	return last == "failed" && toneOf(text) == bad
}

func explanation(part field.Value) string {
	return cmp.Or(part.At("message").Text(), part.At("errorMessage").Text(), part.At("error").Text(), part.At("description").Text())
}

// explained says whether something that is not good is under way or at fault.
func explained(reason, message string) tone {
	for _, text := range []string{reason, message} {
		if t := toneOf(text); t.faulty() {
			return bad
		} else if t.underWay() || t == running {
			return working
		} else if t == paused || t == leaving {
			return t
		}
	}
	return lacking
}

// readFlag reads booleans such as ready, failed and paused.
func (r *reading) readFlag(at place, part field.Value, k key, set bool) {
	f := finding{at: at, name: k.name, value: strconv.FormatBool(set), message: explanation(part)}
	meaning := toneOf(k.name)
	summary := at.whole && (k.plain || k.first == "is" || k.first == "ready")
	switch {
	case k.last == "enabled" || k.last == "disabled" || strings.HasPrefix(k.last, "warn"):
	case meaning.positive() && set:
		f.rank = rankOf(good, summary && sumsUp(k.last))
	case meaning.positive() && (sumsUp(k.last) || k.plain && meaning != running):
		// False is also what a boolean holds before anything has happened.
		state := explained("", f.message)
		if state != bad {
			state = working
		}
		f.rank = rankOf(state, summary && sumsUp(k.last))
	case set && meaning.faulty():
		f.rank = rankOf(bad, summary)
	case set && meaning != begun:
		f.rank = rankOf(meaning, summary)
	}
	r.add(f)
}

// readError reads a field that is filled in only when something went wrong.
func (r *reading) readError(at place, k key, value field.Value) {
	if items := value.List(); len(items) > 0 {
		value = items[0]
	}
	message := cmp.Or(value.Text(), explanation(value), value.At("reason").Text())
	if message == "" || strings.EqualFold(message, "none") || toneOf(message).positive() && len(message) < len("no errors found") {
		return
	}
	// A last error often outlives its cure.
	ofThePresent, ofAPart := k.first != "last", !k.plain && (k.role != errorRole || k.last == "error" || k.last == "errors")
	r.add(finding{rank: rankOf(bad, at.whole && ofThePresent && !ofAPart), at: at, name: k.name, reason: "Error", message: message})
}

// readMessage is the last resort, for a status that has only prose.
func (r *reading) readMessage(at place, k key, text string) {
	f := finding{at: at, name: k.name, message: text}
	switch t := toneOf(text); {
	case t.faulty():
		f.rank = hintFault
	case t.underWay() || t == lacking:
		f.rank = hintWorking
	case t == finished:
		f.rank = hintGood
	}
	r.add(f)
}
