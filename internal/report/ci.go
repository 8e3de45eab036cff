package report

import (
	"encoding/xml"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/release"
)

func judged(result *release.Result) []diagnose.Report {
	reports := slices.Concat(result.Objects, Findings(result))
	diagnose.SortWorstFirst(reports)
	return reports
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~#@!$:]")

// plainMarkdown escapes all that could become a link, a mention or HTML.
func plainMarkdown(text string) string {
	return markup.ReplaceAllStringFunc(Clean(text), func(sign string) string { return fmt.Sprintf("&#%d;", sign[0]) })
}

func fenced(language string, lines []string) string {
	for i, line := range lines {
		lines[i] = Clean(line)
	}
	body, fence := strings.Join(lines, "\n"), "```"
	for strings.Contains(body, fence) {
		fence += "`"
	}
	return fence + language + "\n" + body + "\n" + fence + "\n\n"
}

// Markdown returns a result for a job summary or a pull request.
func Markdown(result *release.Result, verdict string) string {
	var text strings.Builder
	mark, _ := look(result.Status)
	fmt.Fprintf(&text, "## %s %s\n\n%s\n\n", mark, plainMarkdown(strings.TrimSpace(result.Name+" "+string(result.Status))), plainMarkdown(verdict))
	if result.Error != "" {
		text.WriteString(fenced("", strings.Split(result.Error, "\n")))
	}
	healthy := 0
	for _, report := range judged(result) {
		if !notable(&report) {
			healthy++
			continue
		}
		mark, _ := look(report.Status)
		fmt.Fprintf(&text, "### %s %s\n\n%s\n\n", mark, plainMarkdown(report.Key().String()), plainMarkdown(string(report.Status)+", "+report.Message))
		for _, cause := range report.Causes {
			fmt.Fprintf(&text, "**%s**\n\n", plainMarkdown(strings.TrimSpace(Sentence(cause, len(cause.Affected)))))
			if quoted := slices.Concat(cause.Evidence, cause.Log); len(quoted) > 0 {
				text.WriteString(fenced("", quoted))
			}
			if cause.Fix != "" {
				fmt.Fprintf(&text, "Fix: %s\n\n", plainMarkdown(Remedy(cause)))
			}
		}
	}
	if healthy > 0 {
		fmt.Fprintf(&text, "%s healthy.\n\n", count(healthy, "object"))
	}
	for _, change := range result.Changes {
		if change.Diff != "" || result.Outcome == "" {
			fmt.Fprintf(&text, "<details><summary>%s %s</summary>\n\n%s</details>\n\n", change.Action, plainMarkdown(change.String()), fenced("diff", strings.Split(strings.TrimSpace(change.Diff+change.Why), "\n")))
		}
	}
	remarks := result.Warnings
	if result.Outcome != "" {
		remarks = slices.Concat(Remarks(result), remarks)
	}
	for _, remark := range remarks {
		fmt.Fprintf(&text, "- %s\n", plainMarkdown(remark))
	}
	return text.String()
}

type testSuite struct {
	XMLName  xml.Name   `xml:"testsuite"`
	Name     string     `xml:"name,attr"`
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Time     float64    `xml:"time,attr"`
	Cases    []testCase `xml:"testcase"`
}

type testCase struct {
	Class   string   `xml:"classname,attr"`
	Name    string   `xml:"name,attr"`
	Failure *failure `xml:"failure"`
}

type failure struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns a result as one test for each object, and one for the whole.
func JUnit(result *release.Result, verdict string) string {
	suite := testSuite{Name: strings.TrimSpace("landfall " + result.Name), Time: result.Seconds, Cases: []testCase{{Class: "landfall", Name: "verdict"}}}
	if result.Status != health.Healthy {
		suite.Failures, suite.Cases[0].Failure = 1, &failure{Type: string(result.Status), Message: Clean(verdict), Text: Clean(result.Error)}
	}
	for _, report := range judged(result) {
		one := testCase{Class: Clean(report.Namespace), Name: Clean(report.Key().String())}
		if !report.Fine() {
			var text strings.Builder
			NewPrinter(&text).Tree([]diagnose.Report{report}, false)
			suite.Failures, one.Failure = suite.Failures+1, &failure{Type: report.Reason, Message: Clean(release.Cause([]diagnose.Report{report})), Text: text.String()}
		}
		suite.Cases = append(suite.Cases, one)
	}
	suite.Tests = len(suite.Cases)
	text, _ := xml.MarshalIndent(suite, "", "  ") // these types always encode
	return xml.Header + string(text) + "\n"
}

var position = regexp.MustCompile(`^(.*?)(?::(\d+))?$`)

// Annotation returns the command that has GitHub Actions show a message at a place such as "app.yaml:12".
func Annotation(level, place, title, message string) string {
	data := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := func(text string) string {
		return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data.Replace(Clean(text)))
	}
	properties := "title=" + property(title)
	if parts := position.FindStringSubmatch(Clean(place)); parts[1] != "" {
		if properties += ",file=" + property(filepath.ToSlash(filepath.Clean(parts[1]))); parts[2] != "" {
			properties += ",line=" + parts[2]
		}
	}
	return "::" + level + " " + properties + "::" + data.Replace(message) + "\n"
}

// Annotations returns an annotation for each cause.
func Annotations(result *release.Result) (text string) {
	for _, report := range judged(result) {
		for _, cause := range report.Causes {
			level, message := "error", Clean(Sentence(cause, len(cause.Affected)))
			if report.Fine() || result.Outcome == "" && cause.Class != diagnose.Certain {
				level = "warning"
			}
			if cause.Fix != "" {
				message += "\nFix: " + Clean(cause.Fix)
			}
			text += Annotation(level, cause.Source, report.Key().String(), message)
		}
		if len(report.Causes) == 0 && !report.Fine() {
			text += Annotation("error", "", report.Key().String(), Clean(report.Message))
		}
	}
	return text
}
