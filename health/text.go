package health

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"landfall.dev/landfall/internal/field"
)

const (
	maxMessage = 1000
	maxReason  = 64
	maxListed  = 3
)

func verdict(status Status, reason, message string) Result {
	return Result{Status: status, Reason: reason, Message: message}
}

// quoted prefers the reason and message fields of from to the given ones.
func quoted(status Status, from field.Value, reason, message string) Result {
	return verdict(status, asReason(from.At("reason").Text(), reason), cmp.Or(from.At("message").Text(), message))
}

// asReason makes one CamelCase word of text. Operators put whole sentences in
// their reasons; those, and reasons that this package reserves, give fallback.
func asReason(text, fallback string) string {
	if len(text) > maxReason || text == ReasonNoStatus || text == ReasonNoEvidence {
		return fallback
	}
	parts := strings.FieldsFunc(text, func(r rune) bool {
		return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	if len(parts) == 0 || len(parts) > 4 || unicode.IsDigit(rune(parts[0][0])) {
		return fallback
	}
	for i, part := range parts {
		if part == strings.ToUpper(part) {
			part = strings.ToLower(part)
		}
		if unicode.IsLower(rune(part[0])) {
			part = strings.ToUpper(part[:1]) + part[1:]
		}
		parts[i] = part
	}
	return strings.Join(parts, "")
}

// oneLine bounds text from the cluster, and takes line breaks and other
// control characters out of it.
func oneLine(text string) string {
	if len(text) > maxMessage {
		text = strings.ToValidUTF8(text[:maxMessage], "") + "…"
	}
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || unicode.IsControl(r) }), " ")
}

// counted returns "1 pod" or "2 pods".
func counted(count int64, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// listed joins the first few names, and counts the rest.
func listed(names []string) string {
	if len(names) <= maxListed {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed], ", "), len(names)-maxListed)
}

// detailed appends detail to summary, if there is any.
func detailed(summary, detail string) string {
	if detail == "" {
		return summary
	}
	return summary + ": " + detail
}
