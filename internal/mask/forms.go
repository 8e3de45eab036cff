package mask

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// shortest keeps values such as "true" and "5432" from blotting out ordinary text.
	shortest = 6
	// piece is the length at which a long line is also looked for in parts, since messages and logs are cut.
	piece = 32
	// longest bounds what is learnt of one line. No message is longer.
	longest = 4096
)

// credential finds the password within a URL, a connection string, or a file such as a Docker configuration.
var credential = regexp.MustCompile(`(?i)://[^\s/:@]*:([^\s@]+)@` +
	`|(?:password|passwd|pwd|secret|token|(?:api|access|secret|private)[_-]?key|"auth)"?[ \t]*[:=][ \t]*["']?([^\s"',;&]+)`)

// formsOf returns the ways in which a value may show: whole or in part, and plain, quoted, in a URL or in base64.
func formsOf(value string) (forms []string) {
	parts := append(strings.Split(value, "\n"), value)
	for _, match := range credential.FindAllStringSubmatch(value, -1) {
		found := match[1] + match[2]
		unescaped, _ := url.PathUnescape(found)
		parts = append(parts, found, unescaped)
		// A Docker configuration has user:password in base64.
		if login, err := base64.StdEncoding.DecodeString(found); err == nil {
			_, password, _ := strings.Cut(string(login), ":")
			parts = append(parts, password)
		}
	}
	for _, part := range parts {
		if part = strings.TrimSpace(part[:min(len(part), longest)]); len(part) < shortest {
			continue
		}
		quoted := strconv.Quote(part)
		forms = append(append(forms, part, quoted[1:len(quoted)-1], url.QueryEscape(part)), inBase64(part)...)
		if !strings.Contains(part, "\n") {
			for chunk := range slices.Chunk([]byte(part), piece) {
				if len(chunk) == piece {
					forms = append(forms, string(chunk))
				}
			}
		}
	}
	return forms
}

// inBase64 also gives what a text becomes in the middle of a longer one, at each of the three offsets.
func inBase64(text string) []string {
	forms := []string{base64.StdEncoding.EncodeToString([]byte(text))}
	for skipped := range 3 {
		if aligned := text[skipped:]; len(aligned) >= shortest {
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(aligned[:len(aligned)/3*3])))
		}
	}
	return forms
}
