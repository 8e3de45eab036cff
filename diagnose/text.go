package diagnose

import (
	"slices"
	"strings"
)

// between returns the text between two marks, or "" if the first is absent.
func between(text, open, closing string) string {
	_, after, _ := strings.Cut(text, open)
	inner, _, _ := strings.Cut(after, closing)
	return inner
}

// after returns what follows the last mark, or all of text.
func after(text, mark string) string {
	if at := strings.LastIndex(text, mark); at >= 0 {
		return text[at+len(mark):]
	}
	return text
}

// mentions reports whether text holds any of the lower-case phrases, in any case.
func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

func quote(text string) []string {
	if text == "" {
		return nil
	}
	return []string{text}
}
