package manifest

import (
	"errors"
	"slices"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// syntaxError gives an error of the YAML library its line in the file.
func syntaxError(p piece, err error) *Error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	line := 1
	if rest, found := strings.CutPrefix(message, "line "); found {
		number, cause, _ := strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		message = cause
	}
	if len(p.text) < maxSearched {
		line = firstLineWith(p.text, message, line)
	}
	if rest, found := strings.CutPrefix(message, "unknown anchor '"); found {
		// The name may be a password that starts with a star.
		before, _, _ := strings.Cut(p.text, "*"+strings.TrimSuffix(rest, "' referenced"))
		line = 1 + strings.Count(before, "\n")
		message = "an alias names no anchor of this document: quote a value that starts with *"
	}
	if strings.HasPrefix(message, "exceeded max depth") {
		return &Error{Line: p.line + line - 1, Err: tooDeep()}
	}
	return &Error{Line: p.line + line - 1, Err: errors.New("invalid YAML: " + message + unseenCause(p.text, line))}
}

// unseenCause names what an editor does not show, on the line of a fault or the one before.
func unseenCause(text string, line int) string {
	number := 0
	for near := range strings.Lines(text) {
		switch number++; {
		case number != line && number != line-1:
		case strings.Contains(near, "\u00a0"):
			return "; there is a no-break space here, as text from a web page has"
		case strings.HasPrefix(strings.TrimLeft(near, " "), "\t"):
			return "; indent with spaces, not tabs"
		case strings.HasPrefix(near, "```"):
			return "; remove the Markdown fence"
		}
	}
	return ""
}

// maxSearched bounds the text in which a fault's line is searched for.
const maxSearched = 1 << 20

// firstLineWith finds the line with which a fault appears. The library gives the one where the enclosing block began.
func firstLineWith(text, message string, from int) int {
	lines := slices.Collect(strings.Lines(text))
	from = min(max(from, 1), len(lines))
	return min(len(lines), from+sort.Search(len(lines)-from+1, func(more int) bool {
		err := yaml.Unmarshal([]byte(strings.Join(lines[:from+more], "")), &yaml.Node{})
		return err != nil && strings.HasSuffix(err.Error(), message)
	}))
}

// Explain gives the line and cause for a file that another library could not read as a map.
func Explain(file, text string) error {
	for p := range documents(text) {
		roots, err := parseYAML(p)
		if err != nil {
			return locate(err, File{Name: file})
		} else if len(roots) > 0 && roots[0].Kind != yaml.MappingNode {
			return &Error{File: file, Line: p.line, Err: errors.New("expected a map of names to values")}
		}
	}
	// The library's own message may quote a value.
	return &Error{File: file, Err: errors.New("invalid YAML: a key, tag or alias cannot be read")}
}
