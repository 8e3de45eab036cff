package report

import (
	"fmt"
	"slices"
	"strings"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/preflight"
	"landfall.dev/landfall/internal/release"
)

// Verdict returns the sentence that ends an operation.
func Verdict(result *release.Result, success string) string {
	text := fmt.Sprintf("%s after %.1fs.", outcome(result, success), result.Seconds)
	switch back := result.Rollback; {
	case back.Passed():
		text += fmt.Sprintf(" Rolled back to revision %d, healthy after %.1fs.", back.Restored, back.Seconds)
	case back != nil:
		text += fmt.Sprintf(
			" The rollback to revision %d did not end well either: %s after %.1fs.",
			back.Restored,
			strings.ToLower(outcome(back, "")),
			back.Seconds,
		)
	case result.Passed() || result.Name == "" || result.Revision != 0 && !result.NewRevision:
	case len(result.Changes) == 0:
		text += " None of the release's objects was changed."
	case result.NewRevision:
		text += fmt.Sprintf(" Revision %d stays in place.", result.Revision)
	}
	return text
}

func outcome(result *release.Result, success string) string {
	switch result.Outcome {
	case gate.Passed:
		return success
	case gate.TimedOut:
		return "Timed out"
	case "":
		return string(result.Status)
	}
	return string(result.Outcome)
}

// Remarks returns what a user should know of an operation beyond its verdict.
func Remarks(result *release.Result) (remarks []string) {
	deleted := 0
	for _, change := range result.Changes {
		switch {
		case len(change.Drift) > 0:
			remarks = append(remarks, fmt.Sprintf("%s: took back %s", change.Key, driftList(change.Drift)))
		case change.Action == apply.Restore:
			remarks = append(remarks, fmt.Sprintf("%s: restored; it had been deleted", change.Key))
		case change.Action == apply.Recreate:
			remarks = append(remarks, fmt.Sprintf("%s: recreated", change.Key))
		case change.Action == apply.Keep:
			remarks = append(remarks, fmt.Sprintf("%s: kept; %s", change.Key, change.Why))
		case change.Action == apply.Delete:
			if deleted++; deleted <= 2*fewObjects {
				remarks = append(remarks, fmt.Sprintf("%s: deleted", change.Key))
			}
		}
	}
	if deleted > 2*fewObjects {
		remarks = append(remarks, fmt.Sprintf("%d more deleted", deleted-2*fewObjects))
	}
	if result.Rollback != nil {
		remarks = append(remarks, Remarks(result.Rollback)...)
	}
	for _, lasting := range result.NotUndone {
		remarks = append(remarks, "A rollback does not undo "+lasting)
	}
	return remarks
}

func driftList(drift []apply.Drift) string {
	var parts []string
	for _, one := range drift[:min(len(drift), 5)] {
		parts = append(parts, one.String())
	}
	if len(drift) > len(parts) {
		parts = append(parts, fmt.Sprintf("and %d more", len(drift)-len(parts)))
	}
	return strings.Join(parts, ", ")
}

// Result prints the end of an operation whose progress has been shown.
func (p *Printer) Result(result *release.Result, success string) {
	for _, remark := range Remarks(result) {
		p.lines("  - " + Clean(remark))
	}
	colour := red
	if result.Passed() {
		colour = green
	}
	p.lines(p.paint(colour, Verdict(result, success)))
	if notes := strings.TrimSpace(result.Notes); notes != "" {
		p.Text("", "\nNOTES:\n"+notes)
	}
}

func judged(result *release.Result) []diagnose.Report {
	reports := slices.Concat(result.Objects, preflight.Reports(result.Findings))
	diagnose.SortWorstFirst(reports)
	return reports
}
