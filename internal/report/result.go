package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/release"
)

// JSON writes one document. Control characters that JSON allows are escaped as well.
func JSON(out io.Writer, value any) error {
	text, err := json.Marshal(value, jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	pairs := []string{"\x7f", `\u007f`}
	for r := rune(0x80); r <= 0x9f; r++ {
		pairs = append(pairs, string(r), fmt.Sprintf(`\u%04x`, r))
	}
	_, err = strings.NewReplacer(pairs...).WriteString(out, string(text)+"\n")
	return err
}

// Verdict returns the sentence that ends an operation.
func Verdict(result *release.Result, success string) string {
	text := fmt.Sprintf("%s after %.1fs.", outcome(result, success), result.Seconds)
	switch back := result.Rollback; {
	case back.Passed():
		text += fmt.Sprintf(" Rolled back to revision %d, healthy after %.1fs.", back.Restored, back.Seconds)
	case back != nil:
		text += fmt.Sprintf(" The rollback to revision %d did not end well either: %s after %.1fs.", back.Restored, strings.ToLower(outcome(back, "")), back.Seconds)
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

// Plan prints the diff and the findings.
func (p *Printer) Plan(plan *release.Result) {
	for _, change := range plan.Changes {
		mark := map[apply.Action]string{apply.Create: "+", apply.Delete: "-", apply.Keep: "=", apply.Recreate: "±"}[change.Action]
		if mark == "" {
			mark = "~"
		}
		heading := fmt.Sprintf("%s %s   %s", mark, change.Key, change.Action)
		if change.Why != "" {
			heading += ": " + change.Why
		} else if len(change.Drift) > 0 {
			heading += ", taking back " + driftList(change.Drift)
		}
		lines := []string{p.paint(bold, heading)}
		for line := range strings.Lines(change.Diff) {
			line = strings.TrimSuffix(line, "\n")
			lines = append(lines, "  │ "+p.paint(map[byte]string{'+': green, '-': red, '@': faint}[(line + " ")[0]], line))
		}
		p.lines(lines...)
	}
	for _, hook := range plan.Hooks {
		p.Line("Runs the %s", hook)
	}
	reports := Findings(plan)
	if len(reports) > 0 {
		p.lines(p.paint(bold, "Findings"))
		p.Tree(reports, false)
	}
	p.lines(p.paint(bold, PlanSummary(plan)))
}

// PlanSummary returns the sentence that ends a plan.
func PlanSummary(plan *release.Result) string {
	counts := map[apply.Action]int{}
	for _, change := range plan.Changes {
		counts[change.Action]++
	}
	text := fmt.Sprintf("%s: revision %d would", plan.Name, plan.Revision)
	if !plan.NewRevision {
		text = fmt.Sprintf("%s: no new revision; an apply would", plan.Name)
	}
	text += fmt.Sprintf(" create %d, change %d and delete %d", counts[apply.Create], counts[apply.Update]+counts[apply.Restore]+counts[apply.Recreate], counts[apply.Delete])
	return text + fmt.Sprintf("; %d unchanged, %s.", plan.Unchanged, count(len(plan.Findings), "finding"))
}

// Findings returns a plan's findings as a report on each object.
func Findings(plan *release.Result) (reports []diagnose.Report) {
	index := map[string]int{}
	for _, finding := range plan.Findings {
		id := finding.Object.Namespace + finding.Object.String()
		if _, seen := index[id]; !seen {
			index[id], reports = len(reports), append(reports, diagnose.Unread(finding.Object, "", health.Result{Status: health.Healthy, Reason: finding.Reason}))
		}
		report := &reports[index[id]]
		if report.Causes = append(report.Causes, finding.Cause); finding.Class == diagnose.Certain {
			report.Status, report.Message = health.Failed, "would fail"
		} else if finding.Class.Faulty() && report.Status != health.Failed {
			report.Status, report.Message = health.Degraded, "may fail"
		}
	}
	return reports
}
