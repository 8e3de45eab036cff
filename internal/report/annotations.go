package report

import (
	"path/filepath"
	"regexp"
	"strings"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/release"
)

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
