package health

import (
	"cmp"
	"strconv"
	"strings"

	"landfall.dev/landfall/internal/field"
)

// maxDepth bounds how far below status the general reader looks.
const maxDepth = 4

// reading gathers what the status of a custom resource says.
type reading struct {
	subject
	// run is set for a kind that runs once, for which Running is not yet good.
	run bool
	// best holds the clearest finding of each rank that is asked about.
	best, fault, work, unmet finding
	// vouched is set once a summary says that the object works, and not just that it runs or was reconciled.
	vouched bool
}

// place is a map within the status.
type place struct {
	path string
	// part names the component that the map is about, for messages.
	part  string
	depth int
	// whole is set where the map speaks for the whole object.
	whole bool
}

// general judges a custom resource by the ways in which operators write status.
func general(s subject) Result {
	if result, ok := pausedOnPurpose(s); ok {
		return result
	}
	if blank(s.status.Raw(), 0) {
		return noStatus()
	}
	if name := laggingGeneration(s); name != "" {
		result := s.awaitingController()
		result.Basis = "status." + name
		return result
	}
	r := reading{subject: s, run: runsOnce(s.kind.Kind)}
	if text := s.status.Text(); text != "" {
		r.readState(place{whole: true}, s.root, "status", text, true)
	}
	r.readMap(place{path: "status", whole: true}, s.status)
	return r.conclusion()
}

func noStatus() Result {
	return Result{Status: Progressing, Reason: ReasonNoStatus, Message: "no controller has written its status yet", Basis: "status"}
}

func (r *reading) add(f finding) {
	if f.rank == noFinding {
		return
	}
	if f.outranks(r.best) {
		r.best = f
	}
	if f.rank == detailFault && f.outranks(r.fault) {
		r.fault = f
	}
	if f.rank == detailWorking && f.outranks(r.work) {
		r.work = f
	}
	if f.rank == detailUnmet && f.outranks(r.unmet) {
		r.unmet = f
	}
	r.vouched = r.vouched || f.rank == summaryGood && !f.lifecycle()
}

func (r *reading) conclusion() Result {
	best := r.best
	// Where the summary is silent on why it is unmet, a detail may know.
	if best.rank == summaryUnmet || best.rank == summaryUnsure {
		if r.fault.rank != noFinding {
			best = r.fault
		} else if r.work.rank != noFinding {
			best = r.work
		}
	}
	if best.rank == summaryGood && !r.vouched {
		for _, detail := range []finding{r.unmet, r.work, r.fault} {
			if detail.rank != noFinding && !detail.past() {
				best = detail
			}
		}
	}
	if best.rank == noFinding {
		return Result{Status: Progressing, Reason: ReasonNoEvidence, Message: "nothing in its status says that it is ready", Basis: "status"}
	}
	return best.result()
}

func (r *reading) readMap(at place, part field.Value) {
	var counts tally
	for name, raw := range part.Map() {
		key := readKey(name)
		if key.role == bygone {
			continue
		}
		switch value := raw.(type) {
		case string:
			r.readText(at, part, key, value)
		case bool:
			r.readFlag(at, part, key, value)
		case int64, int, float64:
			counts.note(key, field.From(raw).Int())
		case map[string]any, []any:
			r.readNested(at, part, key, field.From(raw))
		}
	}
	r.readCounts(at, counts)
}

func (r *reading) readNested(at place, parent field.Value, key key, value field.Value) {
	inner := place{path: at.path + "." + key.name, part: key.name, depth: at.depth + 1}
	switch {
	case key.role == conditionsRole:
		inner.part, inner.depth, inner.whole = at.part, at.depth, at.whole && key.plain
		r.readConditions(inner, value)
	case key.role == errorRole:
		r.readError(at, key, value)
	case at.depth >= maxDepth:
	case value.Map() != nil:
		// status.health.status is as much a summary as status.health.
		if at.whole && key.role == stateRole && r.speaksForWhole(key) {
			inner.part, inner.whole = "", true
		}
		r.readPart(inner, value)
	default:
		for i, item := range value.List() {
			if item.Map() != nil {
				inner.path = at.path + "." + key.name + "[" + strconv.Itoa(i) + "]"
				inner.part = partName(item, key.name)
				r.readPart(inner, item)
			}
		}
	}
}

// readPart reads one component, unless it is about an older generation of it.
func (r *reading) readPart(at place, part field.Value) {
	observed := part.At("observedGeneration")
	lags := observed.Exists() && observed.Int() < part.At("generation").Int()
	if own := cmp.Or(part.At("health").Text(), part.At("phase").Text()); !at.whole && !lags && (own == "Healthy" || own == "Ready") {
		// A part's own summary is believed over its details, as the object's is.
		r.add(finding{rank: detailGood, at: at, name: "health", value: own})
		return
	} else if lags || at.whole && r.behind(part) {
		r.add(r.outdated(at, at.whole))
		return
	}
	r.readMap(at, part)
}

func (r *reading) outdated(at place, summary bool) finding {
	awaiting := r.awaitingController()
	return finding{rank: rankOf(waiting, summary), at: at, name: "observedGeneration", reason: awaiting.Reason, message: awaiting.Message}
}

func partName(item field.Value, fallback string) string {
	for _, name := range []field.Value{item.At("name"), item.At("parentRef", "name"), item.At("ancestorRef", "name")} {
		if name.Text() != "" {
			return name.Text()
		}
	}
	return fallback
}

// blank reports whether a status holds nothing but empty values.
func blank(raw any, depth int) bool {
	switch value := raw.(type) {
	case map[string]any:
		for _, inner := range value {
			if depth >= maxDepth || !blank(inner, depth+1) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	case string:
		return value == ""
	}
	return raw == nil
}

// runsOnce guesses from its name whether a kind is a piece of work that ends.
func runsOnce(kind string) bool {
	first, last := ends(kind)
	if first == "cron" || first == "scheduled" || first == "scaled" || strings.Contains(kind, "Recurring") {
		return false
	}
	switch last {
	case "run", "job", "workflow", "build", "backup", "restore", "migration", "execution", "experiment", "test",
		"analysis", "promotion", "operation", "scan", "task":
		return true
	}
	return false
}
