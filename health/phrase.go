package health

import (
	"iter"
	"strings"
)

// maxPhrase bounds the text that is read for its tone.
const maxPhrase = 300

// words yields the words of CamelCase, snake_case or plain text, in lower case.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		text := text[:min(len(text), maxPhrase)]
		lower := asciiLower(text)
		start := -1
		for i := 0; i <= len(text); i++ {
			letter := i < len(text) && isLower(lower[i])
			if start >= 0 && (!letter || startsWord(text, i)) {
				if !yield(lower[start:i]) {
					return
				}
				start = -1
			}
			if letter && start < 0 {
				start = i
			}
		}
	}
}

// startsWord finds the humps of "PodReady" and "TLSReady".
func startsWord(text string, i int) bool {
	return !isLower(text[i]) && (isLower(text[i-1]) || i+1 < len(text) && isLower(text[i+1]))
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

// asciiLower keeps every byte in its place, which strings.ToLower does not.
func asciiLower(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return 'A' <= r && r <= 'Z' }) {
		return text
	}
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

// ends returns the first and the last word of text.
func ends(text string) (first, last string) {
	for word := range words(text) {
		if first == "" {
			first = word
		}
		last = word
	}
	return first, last
}

// toneOf reads a phase, a condition's type or reason, or a sentence.
func toneOf(text string) tone {
	result, previous, negated := neutral, "", false
	for word := range words(text) {
		next := toneOfPair(previous, word)
		if next == neutral {
			next = toneOfDerived(word)
			if negated && next != neutral {
				next = negate(next)
			}
		}
		previous = word
		if next != neutral {
			negated = next == negation
			result = combine(result, next)
		}
	}
	return result
}

// toneOfDerived also knows the opposites that are made with "un".
func toneOfDerived(word string) tone {
	result := toneOfWord(word)
	if stem, found := strings.CutPrefix(word, "un"); found && result == neutral {
		return negate(toneOfWord(stem))
	}
	return result
}

func negate(t tone) tone {
	switch {
	case t.positive():
		return lacking
	case t == begun:
		return waiting
	case t.faulty():
		return good
	}
	return neutral
}

// combine gives the tone of a phrase so far, followed by one more word.
func combine(sofar, next tone) tone {
	switch {
	case next == negation:
		return sofar
	case sofar == working && next == finished: // ProvisioningSucceeded
		return finished
	case sofar.underWay() && next == lacking, sofar == lacking && next.underWay():
		return waiting
	case weight(next) > weight(sofar):
		return next
	}
	return sofar
}

func weight(t tone) int {
	switch t {
	case unsure:
		return int(working)
	case paused, leaving:
		return int(lacking)
	case running:
		return int(good)
	}
	return int(t)
}

// toneOfState reads the value of a field such as phase, where any verb in -ing
// is work under way.
func toneOfState(text string) tone {
	result := toneOf(text)
	if result != neutral {
		return result
	}
	first, last := ends(text)
	switch {
	case strings.HasSuffix(first, "ing"), strings.HasSuffix(last, "ing"), first == "new":
		return working
	case last == "down":
		return bad
	case last == "idle", last == "current", last == "true":
		return good
	case last == "false":
		return lacking
	}
	return neutral
}
