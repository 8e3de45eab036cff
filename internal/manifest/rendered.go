package manifest

import (
	"strconv"
	"strings"
)

const sourceComment = "# Source: "

// Split cuts a stored manifest into its documents, leaving out empty ones.
// Equal pieces hold equal objects.
func Split(text string) []string {
	var pieces []string
	for p := range documents(text) {
		pieces = append(pieces, p.text)
	}
	return pieces
}

// ParsePiece parses one result of Split. A List gives several objects, whose File comes from the
// "# Source:" comment. It is as lenient as Helm is, so that no stored release is beyond reach.
func ParsePiece(text string) ([]Document, error) {
	file := File{Name: sourceOf(text), Data: []byte(text), Rendered: true}
	docs, err := Reader{Lenient: true}.parseFile(file, new(budget))
	return docs, locate(err, file)
}

// Piece returns a document as it stands in a stored manifest.
func Piece(source, text string) string {
	source = strings.Map(func(r rune) rune {
		if !strconv.IsPrint(r) {
			return '?'
		}
		return r
	}, source)
	return "---\n" + sourceComment + source + "\n" + text + "\n"
}

func sourceOf(text string) string {
	_, after, _ := strings.Cut(text[:len(text)-len(content(text))], sourceComment)
	name, _, _ := strings.Cut(after, "\n")
	return strings.TrimSpace(name)
}
