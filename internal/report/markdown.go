package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"landfall.dev/landfall/internal/release"
)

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
			body := fenced("diff", strings.Split(strings.TrimSpace(change.Diff+change.Why), "\n"))
			fmt.Fprintf(&text, "<details><summary>%s %s</summary>\n\n%s</details>\n\n", change.Action, plainMarkdown(change.String()), body)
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
