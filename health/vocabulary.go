package health

// tone is what a word or a phrase says about health.
type tone uint8

const (
	neutral  tone = iota
	good          // works: Ready
	finished      // ended well: Succeeded
	running       // good for a service, unfinished for a run
	begun         // an early milestone: Initialized
	working       // under way: Provisioning
	waiting       // under way, whatever follows: WaitingForReady
	lacking       // not good, with no hint whether that is a fault: NotReady
	bad           // a fault: Invalid
	terminal      // a fault that the operator has stopped retrying: Stalled
	paused
	leaving
	unsure
	negation
)

func (t tone) positive() bool { return t == good || t == finished || t == running }
func (t tone) underWay() bool { return t == working || t == waiting || t == begun }
func (t tone) faulty() bool   { return t == bad || t == terminal }

// toneOfWord looks up one lower-case word. Nouns for a piece of work, such as
// "upgrade" or "reconcile", are neutral: the word beside them has the outcome.
func toneOfWord(word string) tone {
	switch word {
	case "ready", "available", "healthy", "ok", "okay", "green", "online", "up", "live", "alive", "operational",
		"functional", "normal", "nominal", "stable", "steady", "good", "valid", "validated", "verified", "bound",
		"established", "connected", "reachable", "accessible", "responsive", "synced", "synchronized", "synchronised",
		"insync", "uptodate", "reconciled", "converged", "deployed", "installed", "provisioned", "applied",
		"configured", "programmed", "accepted", "admitted", "approved", "attached", "mounted", "registered",
		"issued", "published", "created", "updated", "upgraded", "exists", "present", "enabled", "enforced",
		"activated", "compliant", "satisfied", "fulfilled", "allocated", "assigned", "associated", "loaded",
		"imported", "exported", "propagated", "replicated", "restored", "promoted", "processed", "generated",
		"serving", "listening", "passing", "usable", "inuse", "joined", "authenticated", "authorized", "granted",
		"stored", "built", "met", "realized", "populated", "distributed", "delivered", "onboarded", "sufficient":
		return good
	case "succeeded", "success", "successful", "successfully", "succeed", "complete", "completed", "finished", "done",
		"passed", "pass", "resolved", "recovered", "cleared":
		return finished
	case "running", "active", "started":
		return running
	case "initialized", "initialised", "scheduled", "submitted", "launched", "triggered", "requested", "initiated":
		return begun
	case "progressing", "progress", "inprogress", "reconciling", "creating", "provisioning", "initializing",
		"initialising", "initialization", "init", "initial", "starting", "startup", "installing", "deploying",
		"updating", "upgrading", "downgrading", "applying", "configuring", "reconfiguring", "modifying", "changing",
		"syncing", "synchronizing", "processing", "preparing", "building", "issuing", "renewing", "restarting",
		"rebooting", "resuming", "recovering", "restoring", "migrating", "resizing", "rolling", "rebalancing",
		"bootstrapping", "launching", "connecting", "attaching", "registering", "validating", "verifying",
		"importing", "cloning", "copying", "downloading", "uploading", "pulling", "fetching", "loading",
		"promoting", "finalizing", "finalising", "draining", "stopping", "pausing", "suspending", "executing",
		"activating", "joining", "replacing", "retrying", "ongoing", "underway", "busy", "outdated", "stale",
		"outofsync", "outofdate", "incomplete", "transitioning":
		return working
	case "waiting", "wait", "awaiting", "pending", "queued", "enqueued", "requeued", "yet":
		return waiting
	case "inactive", "yellow", "amber", "orange", "partial", "partially", "warning", "warnings", "warn", "absent":
		return lacking
	case "failed", "failure", "failures", "fail", "fails", "failing", "error", "errors", "errored", "err", "degraded",
		"unhealthy", "invalid", "broken", "bad", "red", "critical", "fatal", "fault", "faulted", "faulty", "crash",
		"crashed", "crashing", "backoff", "rejected", "denied", "refused", "forbidden", "unauthorized",
		"unauthenticated", "aborted", "abort", "cancelled", "canceled", "timeout", "timedout", "exceeded",
		"exhausted", "expired", "revoked", "lost", "missing", "notfound", "conflict", "conflicts", "conflicted",
		"conflicting", "mismatch", "corrupt", "corrupted", "misconfigured", "malformed", "incorrect", "wrong",
		"incompatible", "unsupported", "insufficient", "unschedulable", "unreachable", "disconnected", "offline",
		"dead", "unable", "cannot", "exception", "problem", "problems", "panic", "stuck", "blocked", "violation",
		"violated", "noncompliant", "unsuccessful", "unresolvable", "unsatisfiable", "impaired", "abnormal",
		"inconsistent", "orphan", "orphaned", "duplicate", "evicted", "killed", "pressure", "outage", "illegal":
		return bad
	case "stalled", "terminal", "unrecoverable", "irrecoverable":
		return terminal
	case "paused", "suspended", "hibernated", "hibernating", "stopped", "halted", "sleeping", "asleep", "frozen",
		"disabled", "deactivated", "poweredoff", "shutdown", "dormant", "held":
		return paused
	case "deleting", "terminating", "removing", "destroying", "uninstalling", "deprovisioning", "decommissioning":
		return leaving
	case "unknown", "inconclusive", "indeterminate":
		return unsure
	case "not", "no", "non", "never", "without", "isn", "aren", "doesn", "didn", "hasn", "couldn":
		return negation
	}
	return neutral
}

// toneOfPair looks up two words that mean something other than each alone.
func toneOfPair(first, second string) tone {
	switch first + " " + second {
	case "in sync", "in use", "as expected", "to date":
		return good
	case "scaling up", "scaling down", "scaling out", "scaling in", "scale up", "scale down", "setting up", "set up",
		"starting up", "backing up", "catching up", "cleaning up", "warming up", "spinning up", "shutting down",
		"of sync", "of date":
		return working
	case "being created", "being updated", "being provisioned", "being deployed", "being processed", "to be", "to become":
		return waiting
	case "not found", "not exist", "timed out", "could not", "can not", "not allowed", "not permitted",
		"not supported", "not valid", "not healthy", "rolled back", "no such", "of memory", "too many":
		return bad
	case "powered off", "on hold", "shut down":
		return paused
	}
	return neutral
}
