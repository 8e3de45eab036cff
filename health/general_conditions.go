package health

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"landfall.dev/landfall/internal/field"
)

// report is one condition, in whichever shape the operator wrote it.
type report struct {
	condition
	name, value string
	meaning     tone
	// summary is set for a type that speaks for the whole, such as Ready.
	summary bool
	// mending is set for a fault that is being seen to, and retrying for work that has failed before.
	mending, retrying bool
}

func (r *reading) readConditions(at place, list field.Value) {
	reports := latestOfEachType(r.reports(list))
	r.weigh(reports)
	dated := func(c report) bool { return c.At("observedGeneration").Int() > 0 }
	current := func(c report) bool { return !dated(c) || !r.behind(c.Value) }
	allOutdated := !slices.ContainsFunc(reports, current)
	for _, c := range reports {
		switch observed := c.At("observedGeneration").Int(); {
		case observed > 0 && observed < r.generation() && r.aboutThisObject(at):
			// What it says is void. If it was the good news, that is still to come.
			f := r.outdated(at, at.whole)
			if !allOutdated && (!c.summary || !c.meaning.positive() || r.renewed(reports)) {
				f.rank = hintWorking
			}
			r.add(f)
		case !r.superseded(c, reports):
			r.add(finding{
				rank: r.rankOfReport(c, at.whole), at: at, condition: true,
				name: c.name, value: c.value, reason: c.reason(), message: c.message(),
			})
		}
	}
}

// weigh reads conditions in the light of each other.
func (r *reading) weigh(reports []report) {
	at := slices.IndexFunc(reports, func(c report) bool { return c.name == "Ready" })
	if at < 0 {
		return
	}
	ready := &reports[at]
	for i := range reports {
		c := &reports[i]
		first, last := ends(c.name)
		// Beside Ready, a type such as DeploymentAvailable is about one part.
		c.summary = c.summary && (first == last || !c.meaning.positive() || !ready.holds())
		if c.meaning == working && c.holds() && ready.isFalse() {
			// Work that has begun for the very reason why the object is not ready is the cure.
			c.mending = c.reason() == ready.reason() && !strings.Contains(c.reason(), "Fail") && !strings.Contains(c.reason(), "Error")
			ready.mending = ready.mending || c.mending
			c.retrying = strings.Contains(c.reason(), "Retry")
		}
	}
}

// aboutThisObject is false for conditions copied from a child, with its generation.
func (r *reading) aboutThisObject(at place) bool {
	if at.whole {
		return true
	}
	return slices.ContainsFunc([]string{"status.parents", "status.ancestors", "status.listeners"},
		func(prefix string) bool { return strings.HasPrefix(at.path, prefix) })
}

// renewed reports whether Ready is about the present generation.
func (r *reading) renewed(reports []report) bool {
	return slices.ContainsFunc(reports, func(c report) bool {
		return c.name == "Ready" && c.At("observedGeneration").Int() >= r.generation()
	})
}

// reports accepts a list, a single condition, and a map from type to condition.
func (r *reading) reports(list field.Value) []report {
	var all []report
	add := func(entry field.Value, name string) {
		name = cmp.Or(entry.At("type").Text(), name, entry.At("name").Text(), entry.At("reason").Text())
		c := report{condition: condition{entry}, name: name}
		c.value = cmp.Or(entry.At("status").Text(), entry.At("state").Text(), entry.At("phase").Text(), entry.Text())
		// A type may carry a domain, as in "example.com/Ready" and "ACK.Terminal".
		name = name[strings.LastIndexAny(name, "/.")+1:]
		c.meaning, c.summary = toneOfType(name), r.summaryType(name)
		all = append(all, c)
	}
	if list.At("type").Exists() || list.At("status").Exists() {
		add(list, "")
		return all
	}
	for _, entry := range list.List() {
		add(entry, "")
	}
	if entries := list.Map(); entries != nil {
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			add(list.At(name), name)
		}
	}
	return all
}

// toneOfType takes an unknown type such as Routable for a goal, as the API conventions advise.
func toneOfType(name string) tone {
	first, last := ends(name)
	if meaning := toneOf(name); meaning != neutral || first != last || strings.HasPrefix(last, "un") {
		return meaning
	} else if strings.HasSuffix(last, "able") && last != "upgradeable" && last != "consolidatable" {
		return good
	}
	return neutral
}

// summaryType tells Ready and ClusterReady from BackupReady.
func (r *reading) summaryType(name string) bool {
	first, last := ends(name)
	if toneOf(name).positive() && !sumsUp(last) {
		return false
	}
	return first == last || first == "not" || first == "in" || r.speaksForWhole(key{first: first})
}

// sumsUp reports whether a good word is about the outcome, and not one step.
func sumsUp(word string) bool {
	switch word {
	case "ready", "available", "healthy", "succeeded", "success", "successful", "complete", "completed",
		"synced", "reconciled", "use", "ok", "operational":
		return true
	}
	return false
}

func (c report) time() time.Time {
	for _, name := range []string{"lastTransitionTime", "lastUpdateTime", "lastUpdatedTime", "timestamp", "time"} {
		if at := c.At(name); at.Exists() {
			return at.Time()
		}
	}
	return time.Time{}
}

// holds reports whether the condition is true. An entry of a log has no status.
func (c report) holds() bool { return c.value == "" || strings.EqualFold(c.value, "true") }

// latestOfEachType reduces a list that the operator only appends to.
func latestOfEachType(reports []report) []report {
	kept := reports[:0]
	index := make(map[string]int, 8)
	for _, c := range reports {
		if i, seen := index[c.name]; !seen {
			index[c.name] = len(kept)
			kept = append(kept, c)
		} else if !c.time().Before(kept[i].time()) {
			kept[i] = c
		}
	}
	return kept[:min(len(kept), maxConditions)]
}

// maxConditions bounds the types in one list, which are compared pairwise.
const maxConditions = 100

// superseded reports whether c is a stage, such as Creating or Failed, that the
// operator left true when it moved on. The standard types are always kept current.
func (r *reading) superseded(c report, reports []report) bool {
	switch c.name {
	case "Progressing", "Reconciling", "Degraded", "Stalled":
		return false
	}
	stage := c.meaning.underWay() || c.meaning == lacking || c.meaning == bad && !r.run || c.meaning == running && r.run
	if !stage || !c.holds() || c.time().IsZero() {
		return false
	}
	return slices.ContainsFunc(reports, func(later report) bool {
		moved := later.summary && (later.meaning.positive() || later.meaning == working && c.summary)
		return moved && later.holds() && later.time().After(c.time())
	})
}

func (r *reading) rankOfReport(c report, whole bool) rank {
	switch {
	case c.mending:
		return rankOf(working, whole)
	case c.retrying:
		return hintWorking
	case c.holds():
		return r.rankOfTrue(c, whole)
	case strings.EqualFold(c.value, "false"):
		return r.rankOfFalse(c, whole)
	case !strings.EqualFold(c.value, "unknown"):
		return rankOf(toneOfState(c.value), whole && c.summary)
	case c.meaning.positive() && toneOf(c.reason()).faulty():
		return rankOf(bad, whole && c.summary)
	case c.meaning.positive() || c.meaning == begun:
		return rankOf(working, whole && c.summary)
	}
	return hintWorking
}

func (r *reading) rankOfTrue(c report, whole bool) rank {
	summary, why := whole && c.summary, toneOf(c.reason())
	switch {
	case c.meaning == terminal:
		return rankOf(terminal, summary)
	case c.meaning == bad && r.run && summary && endedBadly(c.name):
		return summaryTerminal
	case c.meaning == bad:
		return rankOf(bad, whole && !c.minor())
	case c.meaning == lacking && strings.Contains(c.name, "Warn"):
		return noFinding
	case c.meaning == lacking:
		return rankOf(explained(c.reason(), c.message()), summary)
	case c.meaning == paused || c.meaning == leaving:
		return rankOf(c.meaning, summary)
	case why.faulty():
		return rankOf(bad, summary)
	case c.meaning == running && (why == working || why == running && strings.Contains(asciiLower(c.message()), "reconcil")):
		return rankOf(working, summary) // it is the operator that runs, as in those written in Ansible
	case why == paused:
		return rankOf(paused, summary)
	case c.meaning == begun:
		return hintWorking
	case c.meaning.underWay() && why.positive() && why != running && !strings.HasSuffix(c.reason(), "Updated") && !strings.HasSuffix(c.reason(), "Created"):
		return detailGood // as a Deployment's Progressing stays true after the rollout
	case c.meaning.underWay(), c.meaning == running && r.run:
		return rankOf(working, whole && (c.summary || c.meaning == working))
	case c.meaning.positive() && r.run && !c.summary:
		return hintWorking
	case c.meaning.positive():
		return rankOf(good, summary)
	case why.underWay():
		return detailWorking
	case why.positive():
		return detailGood
	}
	return noFinding
}

func (r *reading) rankOfFalse(c report, whole bool) rank {
	summary, why := whole && c.summary, toneOf(c.reason())
	switch {
	case c.meaning.faulty():
		return hintGood
	case c.meaning.underWay() && c.meaning != begun, c.meaning == neutral:
		if why.faulty() {
			return rankOf(bad, summary && c.meaning != neutral)
		}
		if c.meaning == neutral && why.underWay() {
			return detailWorking
		}
		return noFinding
	case !c.meaning.positive() && c.meaning != begun:
		return noFinding
	}
	state := explained(c.reason(), c.message())
	switch severity := c.At("severity").Text(); {
	case severity == "Error":
		state = bad
	case state == lacking && (severity == "Info" || c.meaning == begun || c.meaning == finished && !strings.HasPrefix(c.name, "Succe")):
		state = working
	case state == lacking && c.summary && c.reason() == "" && c.message() == "":
		state = working // an operator that had met a fault would name it
	case state == lacking && !c.summary && (c.meaning == running || strings.HasSuffix(c.name, "Enabled")):
		return noFinding
	}
	if r.run && summary && c.name == "Succeeded" && state != working && state != paused {
		return summaryTerminal
	}
	return rankOf(state, summary)
}

// minor reports whether the operator itself plays the condition down.
func (c report) minor() bool {
	severity := c.At("severity").Text()
	return severity == "Info" || severity == "Warning"
}
