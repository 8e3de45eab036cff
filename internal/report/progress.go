package report

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/object"
)

const (
	frameTime = 100 * time.Millisecond
	// quietTime is how long mere progress goes unmentioned in appended lines.
	quietTime = 5 * time.Second
	// logGrace is how long a cause is held back for its log.
	logGrace = 400 * time.Millisecond
)

// Progress shows an operation as it goes: redrawn in place on a terminal, and otherwise as appended lines.
type Progress struct {
	printer *Printer
	// Endless is for a watch, in which every change counts.
	Endless, Unfold bool

	mutex   sync.Mutex
	timer   *time.Timer
	began   time.Time
	reports []diagnose.Report
	// drawn is the height of the frame on the screen.
	drawn   int
	drawnAt time.Time
	told    map[object.Key]*told
	stated  map[string]object.Key
}

// told is what appended lines have said of one object.
type told struct {
	heading string
	status  health.Status
	at      time.Time
	causes  map[string]time.Time
}

// Progress starts showing an operation. Close must follow.
func (p *Printer) Progress() *Progress {
	progress := &Progress{printer: p, began: time.Now(), told: map[object.Key]*told{}, stated: map[string]object.Key{}}
	progress.timer = time.AfterFunc(frameTime, func() {
		progress.mutex.Lock()
		defer progress.mutex.Unlock()
		progress.refresh()
	})
	return progress
}

// Stage leaves what is shown as it is, and starts anew under a title.
func (p *Progress) Stage(title string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.settle()
	p.printer.lines(p.printer.paint(bold, title))
}

// Warn prints a warning above what is live.
func (p *Progress) Warn(text string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.draw(nil)
	p.printer.Warning(text)
}

// Warning prints a warning.
func (p *Printer) Warning(text string) { p.lines("  " + p.paint(yellow, "Warning: ") + Clean(text)) }

// Reports shows the state of the objects.
func (p *Progress) Reports(reports []diagnose.Report) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.reports = reports
	p.refresh()
}

// Close leaves the last state on the screen.
func (p *Progress) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.settle()
	p.timer.Stop()
}

func (p *Progress) settle() {
	if p.printer.terminal != nil {
		p.draw(nil)
		p.printer.Tree(p.reports, p.Unfold)
	} else {
		p.append(true)
	}
	p.reports, p.told, p.stated = nil, map[object.Key]*told{}, map[string]object.Key{}
}

func (p *Progress) refresh() {
	if p.reports == nil {
		return
	} else if p.timer.Reset(2 * frameTime); p.printer.terminal == nil {
		p.append(false)
	} else if time.Since(p.drawnAt) >= frameTime {
		p.draw(p.frame())
	}
}

func (p *Progress) frame() []string {
	width, height := p.printer.size()
	lines := p.printer.wrap(p.printer.newTree(p.reports, p.Unfold).render("  ", p.reports))
	if room := max(height-3, 1); height > 0 && len(lines) > room {
		lines = append(lines[:room], p.printer.paint(faint, "  and "+count(len(lines)-room, "more line")))
	}
	fine := len(p.reports)
	for i := range p.reports {
		if !p.reports[i].Fine() {
			fine--
		}
	}
	const cells = 16
	filled := cells * fine / max(len(p.reports), 1)
	lines = append(lines, "  "+p.printer.paint(green, strings.Repeat("━", filled))+
		p.printer.paint(
			faint,
			fmt.Sprintf("%s %d of %d healthy, %.0fs", strings.Repeat("─", cells-filled), fine, len(p.reports), time.Since(p.began).Seconds()),
		))
	for i := range lines {
		if width > 0 {
			lines[i] = ansi.Truncate(lines[i], width, "")
		}
	}
	return lines
}

func (p *Progress) draw(lines []string) {
	text := ""
	if p.drawn > 0 {
		text = ansi.CursorUp(p.drawn) + "\r"
	}
	for _, line := range lines {
		text += ansi.EraseEntireLine + line + "\n"
	}
	if text != "" {
		_, _ = io.WriteString(p.printer.out, text+ansi.EraseScreenBelow)
	}
	p.drawn, p.drawnAt = len(lines), time.Now()
}

// append prints what is new. At the end it names every object that is not healthy.
func (p *Progress) append(final bool) {
	t, now := p.printer.newTree(p.reports, false), time.Now()
	t.stated = p.stated
	var lines []string
	unnamed := 0
	for i := range p.reports {
		report := &p.reports[i]
		before := p.told[report.Key()]
		if before == nil {
			before = &told{at: now}
			p.told[report.Key()] = before
		}
		if !notable(report) && before.heading == "" && len(p.reports) > fewObjects {
			unnamed++
			continue
		}
		causes := before.newCauses(t, report, now, final)
		// An object that passes its trial is only then worth a tick.
		onTrial := report.Fine() && now.Before(report.Trial.Start.Add(report.Trial.Length)) && !p.Endless || report.Incomplete
		changed := report.Status != before.status && (report.Fine() && !onTrial || p.Endless || report.Status == health.Failed && len(report.Causes) == 0)
		if len(causes) > 0 || changed || final || !onTrial && (now.Sub(before.at) > quietTime || p.Endless) {
			heading, toldFine := t.heading("  ", report), final && report.Fine() && before.status == report.Status
			if len(causes) > 0 || heading != before.heading && !toldFine {
				before.heading, before.status, before.at = heading, report.Status, now
				lines = append(append(lines, heading), causes...)
			}
		}
	}
	if final && unnamed > 0 {
		lines = append(lines, fmt.Sprintf("  ✓ %d healthy", unnamed))
	}
	p.printer.lines(lines...)
}

func (o *told) newCauses(t *tree, report *diagnose.Report, now time.Time, final bool) (lines []string) {
	if report.Status == health.Healthy && len(report.Causes) == 0 {
		o.causes = nil
	}
	for _, cause := range report.Causes {
		if o.causes == nil {
			o.causes = map[string]time.Time{}
		}
		id := fmt.Sprint(cause.ID(), len(cause.Log) > 0)
		first, seen := o.causes[id]
		if !seen {
			o.causes[id], first = now, now
		}
		_, hadLog := o.causes[fmt.Sprint(cause.ID(), true)]
		if !first.IsZero() && (len(cause.Log) > 0 || !hadLog) && (!cause.AwaitsEvidence || final || now.Sub(first) > logGrace) {
			o.causes[id] = time.Time{}
			lines = append(lines, t.cause("      ", report, cause)...)
		}
	}
	return lines
}
