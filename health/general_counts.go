package health

import (
	"fmt"
	"strconv"
	"strings"

	"landfall.dev/landfall/internal/field"
)

// count is a number from a status, and the field that it came from.
type count struct {
	name  string
	value int64
}

func (c count) known() bool { return c.name != "" }

// lower keeps the smaller of two counts, such as ready and available.
func (c *count) lower(name string, value int64) {
	if !c.known() || value < c.value || value == c.value && name < c.name {
		*c = count{name, value}
	}
}

// tally holds the replica counts of one map, under whichever names.
type tally struct{ desired, total, ready, updated, unavailable count }

func (t *tally) note(k key, value int64) {
	quality, unit := k.first, k.last
	if quality == "current" && unit == "healthy" {
		quality, unit = unit, "count"
	} else if countsMembers(quality) {
		quality, unit = unit, quality
	}
	if !countsMembers(unit) && !k.plain {
		return
	}
	switch quality {
	case "ready", "available", "healthy":
		t.ready.lower(k.name, value)
	case "updated":
		t.updated.lower(k.name, value)
	case "unavailable", "unready", "unhealthy":
		t.unavailable.lower(k.name, value)
	case "desired", "expected":
		t.desired.lower(k.name, value)
	case "replicas", "instances", "total":
		t.total.lower(k.name, value)
	}
}

func countsMembers(word string) bool {
	switch word {
	case "replicas", "instances", "pods", "nodes", "members", "machines", "workers", "number", "count", "scheduled":
		return true
	}
	return false
}

func (r *reading) readCounts(at place, t tally) {
	want := t.desired
	if at.depth == 0 && !want.known() {
		want = wantedBySpec(r.spec)
	}
	if !want.known() {
		want = t.total
	}
	short := func(have count, what string) finding {
		return finding{
			rank: rankOf(working, at.whole), at: at, name: have.name, value: strconv.FormatInt(have.value, 10),
			reason: "ReplicasNotReady", message: fmt.Sprintf("%d of %s %s", have.value, counted(want.value, "replica"), what),
		}
	}
	switch {
	case !want.known():
	case t.ready.known() && t.ready.value < want.value:
		r.add(short(t.ready, "ready"))
	case t.updated.known() && t.updated.value < want.value:
		r.add(short(t.updated, "updated"))
	case t.updated.known() && t.total.value > t.updated.value:
		f := short(t.updated, "updated")
		f.message = counted(t.total.value-t.updated.value, "old replica") + " left"
		r.add(f)
	case t.unavailable.value > 0:
		r.add(short(t.unavailable, "unavailable"))
	case t.ready.known() && (want.value > 0 || want.name == t.ready.name || r.spec.At("replicas").Exists()):
		f := short(t.ready, "ready")
		f.rank, f.reason = detailGood, "ReplicasReady"
		r.add(f)
	case (t.total.value > 0 || t.desired.value > 0) && at.whole:
		// A ready count of zero is usually left out.
		f := short(count{name: want.name}, "reported ready")
		f.rank = hintWorking
		r.add(f)
	}
}

func wantedBySpec(spec field.Value) count {
	for _, name := range []string{"replicas", "instances"} {
		if value := spec.At(name).IntOr(-1); value >= 0 {
			return count{name, value}
		}
	}
	return count{}
}

// readRatio reads a count that is written for kubectl's columns, as "2/3".
func (r *reading) readRatio(at place, k key, text string) {
	before, after, _ := strings.Cut(text, "/")
	have, want := field.From(before).IntOr(-1), field.From(after).IntOr(-1)
	if have >= 0 && want >= 0 {
		r.readCounts(at, tally{desired: count{k.name, want}, ready: count{k.name, have}})
	}
}
