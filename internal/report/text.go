// Package report shows results: on a terminal, as appended lines, and as files for CI.
package report

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"landfall.dev/landfall/health"
)

// Clean makes text from users or the cluster one harmless line.
func Clean(text string) string {
	if strings.Contains(text, "\x1b") {
		text = ansi.Strip(text)
	}
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n' || r == '\r':
			return ' '
		case unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			return -1
		}
		return r
	}, text)
	// CI runners obey this anywhere in a line.
	return strings.ReplaceAll(strings.ReplaceAll(text, "##[", "## ["), "##vso[", "## vso[")
}

// Printer writes to one output.
type Printer struct {
	out      io.Writer
	terminal *os.File
	colour   bool
}

// NewPrinter finds out what out can show.
func NewPrinter(out io.Writer) *Printer {
	p := &Printer{out: out}
	if file, is := out.(*os.File); is && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		p.terminal, p.colour = file, os.Getenv("NO_COLOR") == ""
	}
	return p
}

func (p *Printer) size() (width, height int) {
	if p.terminal != nil {
		width, height, _ = term.GetSize(int(p.terminal.Fd())) // zero means no limit
	}
	return width, height
}

// The colours.
const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

// paint cleans text, and colours it.
func (p *Printer) paint(colour, text string) string {
	if text = Clean(text); !p.colour || colour == "" || text == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[m"
}

// Line prints one line of text.
func (p *Printer) Line(format string, arguments ...any) {
	p.lines(Clean(fmt.Sprintf(format, arguments...)))
}

// Text prints text that has lines of its own.
func (p *Printer) Text(indent, text string) {
	for line := range strings.Lines(text) {
		// A line that starts with "::" is a command to GitHub's runner.
		if line = strings.TrimRight(Clean(line), " "); strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = "│" + line
		}
		p.lines(indent + line)
	}
}

// Error prints an error, which may have several lines.
func (p *Printer) Error(err error) {
	first, rest, _ := strings.Cut(err.Error(), "\n")
	p.lines(p.paint(red, "Error:") + " " + Clean(first))
	p.Text("       ", rest)
}

// lines prints lines that are clean already.
func (p *Printer) lines(lines ...string) {
	if len(lines) > 0 {
		_, _ = io.WriteString(p.out, strings.Join(p.wrap(lines), "\n")+"\n") // there is nowhere else to tell of it
	}
}

// wrap breaks lines at the terminal's width, under their own indent.
func (p *Printer) wrap(lines []string) (wrapped []string) {
	width, _ := p.size()
	for _, line := range lines {
		text := strings.TrimLeft(line, " ")
		indent := line[:len(line)-len(text)]
		if width < len(indent)+20 || ansi.StringWidth(line) <= width {
			wrapped = append(wrapped, line)
			continue
		}
		for i, part := range strings.Split(ansi.Wrap(text, width-len(indent)-2, ""), "\n") {
			wrapped = append(wrapped, indent+strings.Repeat("  ", min(i, 1))+part)
		}
	}
	return wrapped
}

// Table prints rows in columns. The first row is the header.
func (p *Printer) Table(rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			row[i] = Clean(cell)
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			line += cell + strings.Repeat(" ", widths[i]+3-ansi.StringWidth(cell))
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, _ = io.WriteString(p.out, text.String())
}

func look(status health.Status) (mark, colour string) {
	switch status {
	case health.Healthy:
		return "✓", green
	case health.Suspended:
		return "‖", faint
	case health.Progressing, health.Terminating:
		return "…", cyan
	case health.Degraded:
		return "!", yellow
	case health.Failed, health.Missing:
		return "✗", red
	}
	return "?", yellow
}

func count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", number, noun)
}
