package report

import (
	"fmt"
	"strings"

	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/preflight"
	"landfall.dev/landfall/internal/release"
)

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
	reports := preflight.Reports(plan.Findings)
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
	changed := counts[apply.Update] + counts[apply.Restore] + counts[apply.Recreate]
	text += fmt.Sprintf(" create %d, change %d and delete %d", counts[apply.Create], changed, counts[apply.Delete])
	return text + fmt.Sprintf("; %d unchanged, %s.", plan.Unchanged, count(len(plan.Findings), "finding"))
}
