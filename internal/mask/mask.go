// Package mask keeps the values of Secrets out of text.
package mask

import (
	"cmp"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

// Hidden stands for a secret value.
const Hidden = "***"

// Set is a set of secret values. The zero value is empty, and it is safe for concurrent use.
type Set struct {
	mutex    sync.Mutex
	objects  []*unstructured.Unstructured
	replacer *strings.Replacer
}

// Learn adds the values of the Secrets among objs. A value that is also the name
// of one of objs, or a plain word in a name or image, is no secret: "postgres" is a common user name.
func (s *Set) Learn(objs ...*unstructured.Unstructured) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.objects, s.replacer = append(s.objects, objs...), nil
}

// Text returns text with every known value hidden, whether plain, quoted or in base64.
func (s *Set) Text(text string) string {
	if text == "" {
		return ""
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.replacer == nil {
		s.replacer = replacerFor(s.objects)
	}
	return s.replacer.Replace(text)
}

// Values returns the decoded values of a Secret by key, and nothing for another kind.
func Values(obj *unstructured.Unstructured) map[string]string {
	if obj == nil || obj.GroupVersionKind().GroupKind() != object.Secret {
		return nil
	}
	values, root := map[string]string{}, field.Of(obj)
	for name := range root.At("data").Map() {
		values[name] = root.At("data", name).Text()
		if decoded, err := base64.StdEncoding.DecodeString(values[name]); err == nil {
			values[name] = string(decoded)
		}
	}
	for name := range root.At("stringData").Map() {
		values[name] = root.At("stringData", name).Text()
	}
	return values
}

func replacerFor(objs []*unstructured.Unstructured) *strings.Replacer {
	secret := map[string]bool{}
	for _, obj := range objs {
		for _, value := range Values(obj) {
			for _, form := range formsOf(value) {
				secret[form] = true
			}
		}
	}
	for _, obj := range objs {
		for _, word := range publicWords(obj) {
			if word == obj.GetName() || plainWord.MatchString(word) {
				delete(secret, word)
			}
		}
	}
	var pairs []string
	for _, form := range slices.SortedFunc(maps.Keys(secret), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, form, Hidden)
	}
	return strings.NewReplacer(pairs...)
}

var plainWord = regexp.MustCompile(`^[a-z]{1,15}$`)

func publicWords(obj *unstructured.Unstructured) []string {
	if obj == nil {
		return nil
	}
	words := append(strings.Split(obj.GetName(), "-"), obj.GetName(), obj.GetNamespace())
	template, _ := field.PodTemplate(obj)
	for _, container := range template.At("spec", "containers").List() {
		words = append(words, strings.FieldsFunc(container.At("image").Text(), func(r rune) bool { return r == '/' || r == ':' })...)
	}
	return words
}

// Lines is Text for each line, on a copy.
func (s *Set) Lines(lines []string) []string {
	lines = slices.Clone(lines)
	for i := range lines {
		lines[i] = s.Text(lines[i])
	}
	return lines
}

// Reports is Text for all that reports quote from the cluster, on a copy.
func (s *Set) Reports(reports []diagnose.Report) []diagnose.Report {
	reports = slices.Clone(reports)
	for i := range reports {
		report := &reports[i]
		if report.Fine() && len(report.Causes) == 0 && report.Basis == "" {
			continue
		}
		report.Message, report.Causes, report.Children = s.Text(report.Message), slices.Clone(report.Causes), s.Reports(report.Children)
		for j := range report.Causes {
			cause := &report.Causes[j]
			cause.Message, cause.Fix, cause.Subject = s.Text(cause.Message), s.Text(cause.Fix), s.Text(cause.Subject)
			cause.Evidence, cause.Log = s.Lines(cause.Evidence), s.Lines(cause.Log)
		}
	}
	return reports
}

// Error returns err with its text masked. It still matches as the error that it was.
func (s *Set) Error(err error) error {
	if err == nil {
		return nil
	}
	return masked{s.Text(err.Error()), err}
}

type masked struct {
	text  string
	cause error
}

func (m masked) Error() string { return m.text }
func (m masked) Unwrap() error { return m.cause }
