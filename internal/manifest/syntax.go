package manifest

import (
	"errors"
	"strconv"
	"strings"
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
	if rest, found := strings.CutPrefix(message, "unknown anchor '"); found {
		// The name may be a password that starts with a star.
		before, _, _ := strings.Cut(p.text, "*"+strings.TrimSuffix(rest, "' referenced"))
		line = 1 + strings.Count(before, "\n")
		message = "an alias names no anchor of this document: quote a value that starts with *"
	}
	if strings.HasPrefix(message, "exceeded max depth") {
		return &Error{Line: p.line + line - 1, Err: tooDeep()}
	}
	return &Error{Line: p.line + line - 1, Err: errors.New("invalid YAML: " + message)}
}
