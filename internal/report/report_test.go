package report_test

import (
	"strings"
	"testing"
	"unicode"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/report"
)

func failure(text string) *release.Result {
	return release.Judged(gate.Failed, []diagnose.Report{
		{
			Kind:   "Deployment",
			Name:   "web",
			Result: health.Result{Status: health.Failed, Message: text},
			Causes: []diagnose.Cause{
				{Class: diagnose.Certain, Message: text, Fix: text, Log: []string{text}, Evidence: []string{text}, Source: "./my app,v2/a.yaml:7"},
			},
		},
	})
}

func TestACauseBecomesAnAnnotationOnItsFile(t *testing.T) {
	want := "::error title=Deployment/web,file=my app%2Cv2/a.yaml,line=7::100%25 ::stop%0AFix: 100%25 ::stop\n"
	if got := report.Annotations(failure("100%\n::stop")); got != want {
		t.Errorf("got %q", got)
	}
}

func TestMarkdownKeepsClusterTextAsText(t *testing.T) {
	text := report.Markdown(failure("<img src=x> [a](b) @all ```"), "")
	before, rest, _ := strings.Cut(text, "````\n")
	_, after, closed := strings.Cut(rest, "````\n")
	if !closed || strings.ContainsAny(before+after, "<[@`") {
		t.Error(text)
	}
}

func TestAppendedLinesStateACauseOnce(t *testing.T) {
	var out strings.Builder
	progress := report.NewPrinter(&out).Progress()
	reports := failure("x").Objects
	reports[0].Causes[0].Message = "the one cause"
	for range 3 {
		progress.Reports(reports)
	}
	if progress.Close(); strings.Count(out.String(), "the one cause") != 1 {
		t.Error(out.String())
	}
}

func FuzzNoControlCharacterOrCommandIsPrinted(f *testing.F) {
	f.Add("a\x1b]0;title\x07\u009b2J\r\n::error::b\u202e")
	f.Add(" ::stop-commands::x")
	f.Fuzz(func(t *testing.T, text string) {
		var out strings.Builder
		report.NewPrinter(&out).Tree(failure(text).Objects, true)
		report.NewPrinter(&out).Text("", text)
		for line := range strings.SplitSeq(out.String(), "\n") {
			if strings.ContainsFunc(line, unicode.IsControl) || strings.HasPrefix(strings.TrimSpace(line), "::") {
				t.Errorf("%q", line)
			}
		}
	})
}
