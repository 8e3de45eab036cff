package manifest

import (
	"errors"
	"strings"

	"sigs.k8s.io/json"
)

// parseJSON is several times faster than the YAML parser, which reads the same.
func parseJSON(p piece, lastWins bool) (any, error) {
	var value any
	repeated, err := json.UnmarshalStrict([]byte(p.text), &value, json.DisallowDuplicateFields)
	if err != nil {
		_, offset := json.SyntaxErrorOffset(err)
		cause := "a number is out of range"
		if offset > 0 {
			// What comes before quotes a character of the input.
			cause = "unexpected character" + err.Error()[strings.LastIndex(err.Error(), "' ")+1:]
		}
		return nil, &Error{Line: p.line + strings.Count(p.text[:max(offset-1, 0)], "\n"), Err: errors.New("invalid JSON: " + cause)}
	}
	if len(repeated) > 0 && !lastWins {
		return nil, &Error{Line: p.line, Err: repeated[0]}
	}
	return wholeNumbers(value), nil
}

func wholeNumbers(value any) any {
	switch value := value.(type) {
	case float64:
		return number(value)
	case []any:
		for i, item := range value {
			value[i] = wholeNumbers(item)
		}
	case map[string]any:
		for key, item := range value {
			if float, is := item.(float64); is {
				value[key] = number(float)
			} else {
				wholeNumbers(item)
			}
		}
	}
	return value
}

// jsonValues cuts out the objects and arrays that follow each other in p, with
// only the characters of gap between them. It checks nothing but the brackets.
func jsonValues(p piece, gap string) (values []piece, ok bool) {
	for text, line := p.text, p.line; ; {
		rest := strings.TrimLeft(text, gap)
		if rest == "" || len(values) > MaxObjects {
			return values, true
		}
		end := jsonEnd(rest)
		if end < 0 {
			return nil, false
		}
		line += strings.Count(text[:len(text)-len(rest)], "\n")
		values = append(values, piece{rest[:end], line})
		line += strings.Count(rest[:end], "\n")
		text = rest[end:]
	}
}

// jsonEnd returns the length of the object or array that text starts with, or
// -1 if there is none or it is nested too deeply.
func jsonEnd(text string) int {
	if text[0] != '{' && text[0] != '[' {
		return -1
	}
	for i, depth := 0, 0; i < len(text) && depth <= MaxDepth; i++ {
		switch text[i] {
		case '"':
			i = closingQuote(text, i)
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

func closingQuote(text string, open int) int {
	for i := open + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i
		}
	}
	return len(text)
}
