package manifest

import (
	"errors"
	"iter"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text decodes a file as editors and shells save it: UTF-8, or UTF-16 with a
// byte-order mark.
func Text(file string, data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", &Error{File: file, Err: err}
	}
	text := string(decoded)
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return text, nil
	}
	number := 1
	for line := range strings.Lines(text) {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			break
		}
		number++
	}
	return "", &Error{File: file, Line: number, Err: errors.New("not UTF-8 text: save the file as UTF-8")}
}

// piece is the text of one document or list item, and the line it starts on.
type piece struct {
	text string
	line int
}

// documents cuts text before each "---" line, which YAML allows nowhere inside
// a document, and leaves out the pieces that hold nothing.
func documents(text string) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for line := 1; text != ""; {
			end := nextMarker(text)
			if content(text[:end]) != "" && !yield(piece{text[:end], line}) {
				return
			}
			line += strings.Count(text[:end], "\n")
			text = text[end:]
		}
	}
}

func nextMarker(text string) int {
	for at := 0; ; {
		found := strings.Index(text[at:], "\n---")
		if found < 0 {
			return len(text)
		}
		if at += found + 1; startsWith(text[at:], "---") {
			return at
		}
	}
}

// startsWith reports whether text starts with token as a word of its own.
func startsWith(text, token string) bool {
	rest, found := strings.CutPrefix(text, token)
	return found && (rest == "" || strings.IndexByte(space, rest[0]) >= 0)
}

const space = " \t\r\n"

// content skips what leads a document: its marker, comments and directives.
func content(text string) string {
	if startsWith(text, "---") {
		text = text[3:]
	}
	for {
		text = strings.TrimLeft(text, space)
		if !strings.HasPrefix(text, "#") && !startsWith(text, "%YAML") && !startsWith(text, "...") {
			return text
		}
		end := strings.IndexAny(text, "\r\n")
		if end < 0 {
			return ""
		}
		text = text[end:]
	}
}
