package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/object"
)

const (
	// fewObjects is how many healthy objects are listed and not counted.
	fewObjects = 12
	logLines   = 10
)

// tree renders reports, and states each cause once.
type tree struct {
	*Printer
	namespaces, unfold bool
	// stated maps a cause to the object under which it is given in full.
	stated map[string]object.Key
	// shared counts the pods that a cause affects, over all objects.
	shared map[string]int
}

func (p *Printer) newTree(reports []diagnose.Report, unfold bool) *tree {
	t := &tree{Printer: p, unfold: unfold, stated: map[string]object.Key{}, shared: map[string]int{}}
	first := ""
	for i := range reports {
		if namespace := reports[i].Namespace; first == "" {
			first = namespace
		} else if namespace != "" && namespace != first {
			t.namespaces = true
		}
		for _, cause := range reports[i].Causes {
			t.shared[identity(&reports[i], cause)] += len(cause.Affected)
		}
	}
	return t
}

// identity is the same for one cause behind several objects. A node or an image is the same in every namespace.
func identity(report *diagnose.Report, cause diagnose.Cause) string {
	switch {
	case len(cause.Log) > 0 || cause.Class == diagnose.Crashing || cause.Class == diagnose.Undecidable || cause.Subject == "":
		owner := report.Key()
		if cause.Via != nil {
			owner = *cause.Via
		}
		return fmt.Sprint(owner.Namespace, owner, cause.ID())
	case strings.HasPrefix(cause.Reason, "Node") || strings.HasPrefix(cause.Reason, "Image"):
		return cause.ID()
	}
	return report.Namespace + "/" + cause.ID() + cause.Message
}

func (t *tree) name(report *diagnose.Report) string {
	if t.namespaces && report.Namespace != "" {
		return report.Namespace + " " + report.Kind + "/" + report.Name
	}
	return report.Kind + "/" + report.Name
}

func (t *tree) heading(indent string, report *diagnose.Report) string {
	mark, colour := look(report.Status)
	if report.Advisory && report.Status != health.Healthy {
		mark, colour = "·", faint
	}
	line := indent + t.paint(colour, mark) + " " + Clean(t.name(report))
	if report.Reason != health.ReasonExists && report.Message != "" {
		line += "   " + t.paint(faint, report.Message)
	}
	if pods := report.Pods; pods != nil && pods.Old > 0 && !strings.Contains(report.Message, " old") {
		line += t.paint(faint, ", "+count(pods.Old, "old pod"))
	}
	if report.Basis != "" && (t.unfold || !report.Fine()) {
		line += t.paint(faint, " [by "+report.Basis+"]")
	}
	return line
}

// Sentence returns a cause with the number of pods that it affects.
func Sentence(cause diagnose.Cause, affected int) string {
	if affected > 1 && cause.Affected[0].Kind == "Pod" {
		return fmt.Sprintf("%s (%d pods)", cause.Message, affected)
	}
	return cause.Message
}

// Remedy returns a cause's fix with the place to make it.
func Remedy(cause diagnose.Cause) string {
	if cause.Source != "" && cause.Fix != "" {
		return cause.Fix + " (" + cause.Source + ")"
	}
	return cause.Fix + cause.Source
}

func (t *tree) cause(indent string, report *diagnose.Report, cause diagnose.Cause) []string {
	id := identity(report, cause)
	if first, stated := t.stated[id]; stated && first != report.Key() {
		return []string{indent + t.paint(faint, "same cause as "+first.String())}
	}
	t.stated[id] = report.Key()
	colour := map[diagnose.Class]string{diagnose.Certain: red, diagnose.Crashing: red, diagnose.MayHeal: yellow, diagnose.Advisory: faint}[cause.Class]
	affected := len(cause.Affected)
	if affected > 0 {
		affected = max(affected, t.shared[id])
	}
	lines := []string{indent + t.paint(colour, unlikeCommand(Sentence(cause, affected)))}
	for _, evidence := range cause.Evidence {
		lines = append(lines, indent+t.paint(faint, "> "+evidence))
	}
	for _, line := range cause.Log[max(len(cause.Log)-logLines, 0):] {
		lines = append(lines, indent+t.paint(faint, "│ ")+Clean(line))
	}
	if cause.Fix != "" {
		lines = append(lines, indent+t.paint(bold, "Fix: ")+Clean(Remedy(cause)))
	} else if cause.Source != "" && cause.Class.Faulty() {
		lines = append(lines, indent+Clean("In "+cause.Source))
	}
	return lines
}

func unlikeCommand(text string) string {
	return strings.TrimLeftFunc(Clean(text), func(r rune) bool { return r == ':' || unicode.IsSpace(r) })
}

func notable(report *diagnose.Report) bool {
	return report.Status != health.Healthy || len(report.Causes) > 0
}

// render lists the worst first, and folds what is healthy if there is much of it.
func (t *tree) render(indent string, reports []diagnose.Report) (lines []string) {
	var shown []diagnose.Report
	folded := map[string]int{}
	for i := range reports {
		if notable(&reports[i]) || t.unfold || len(reports) <= fewObjects {
			shown = append(shown, reports[i])
		} else {
			folded[reports[i].Kind]++
		}
	}
	diagnose.SortWorstFirst(shown)
	for i := range shown {
		report := &shown[i]
		lines = append(lines, t.heading(indent, report))
		for _, cause := range report.Causes {
			if cause.Via == nil || len(report.Children) == 0 {
				lines = append(lines, t.cause(indent+"    ", report, cause)...)
			}
		}
		if notable(report) || t.unfold {
			lines = append(lines, t.render(indent+"  ", report.Children)...)
		}
	}
	if len(folded) > 0 {
		var parts []string
		for _, kind := range slices.Sorted(maps.Keys(folded)) {
			parts = append(parts, fmt.Sprintf("%d %s", folded[kind], kind))
		}
		lines = append(lines, indent+t.paint(green, "✓")+fmt.Sprintf(" %d healthy   ", len(reports)-len(shown))+t.paint(faint, strings.Join(parts, ", ")))
	}
	return lines
}

// Tree prints reports, the worst first. With unfold it lists the healthy ones too.
func (p *Printer) Tree(reports []diagnose.Report, unfold bool) {
	p.lines(p.newTree(reports, unfold).render("  ", reports)...)
}
