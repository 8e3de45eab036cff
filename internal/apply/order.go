package apply

import (
	"slices"
	"strings"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

// AfterAnnotation lists, as Kind/name with commas between, the objects that must be healthy before this one is applied.
const AfterAnnotation = "landfall.dev/after"

// stage orders the objects that are applied without waiting for health.
type stage int

const (
	foundations stage = iota
	// references are what pods and bindings refer to.
	references
	bindings
	workloads
	webhooks
	stages
)

func stageOf(o *Object) stage {
	template, _ := field.PodTemplate(o.Object)
	switch kind := o.Key.GroupKind(); {
	case kind == object.CRD || kind == object.Namespace:
		return foundations
	case kind == object.APIService || kind.Group == "admissionregistration.k8s.io":
		return webhooks
	case template.Exists() || !object.BuiltInGroup(kind.Group) || kind == object.Autoscaler || kind == object.Ingress:
		return workloads
	case strings.HasSuffix(kind.Kind, "RoleBinding"),
		kind == object.Secret && field.Of(o.Object).At("type").Text() == "kubernetes.io/service-account-token":
		return bindings
	}
	return references
}

// Wave is steps that are applied together, once some objects are healthy.
type Wave struct {
	After []object.Key
	Steps []*Step
}

// Waves orders steps by their annotations.
func Waves(steps []*Step) ([]Wave, error) {
	o := ordering{byName: map[string][]*Step{}, level: map[*Step]int{}, waves: []Wave{{}}}
	for _, s := range steps {
		o.byName[s.Key.Name] = append(o.byName[s.Key.Name], s)
	}
	for _, s := range steps {
		if _, err := o.place(s, nil); err != nil {
			return nil, err
		}
	}
	return o.waves, nil
}

type ordering struct {
	byName map[string][]*Step
	level  map[*Step]int
	waves  []Wave
}

func (o *ordering) place(s *Step, trail []*Step) (level int, err error) {
	const path = "metadata.annotations"
	if placed, done := o.level[s]; done {
		return placed, nil
	} else if at := slices.Index(trail, s); at >= 0 {
		var names []string
		for _, member := range append(trail[at:], s) {
			names = append(names, member.Key.String())
		}
		return 0, s.Errorf(path, "%s forms a cycle: %s", AfterAnnotation, strings.Join(names, " → "))
	}
	var after []object.Key
	listed := field.Of(s.Object.Object).At("metadata", "annotations", AfterAnnotation).Text()
	for _, text := range strings.FieldsFunc(listed, func(r rune) bool { return r == ',' || r <= ' ' }) {
		candidates := o.byName[text[strings.LastIndex(text, "/")+1:]]
		at := slices.IndexFunc(candidates, func(other *Step) bool { return Names(text, other.Key) && other.Key.Namespace == s.Key.Namespace })
		if at < 0 {
			at = slices.IndexFunc(candidates, func(other *Step) bool { return Names(text, other.Key) })
		}
		if at < 0 {
			return 0, s.Errorf(path, "%s names %s, which is not in the release; write Kind/name", AfterAnnotation, text)
		}
		before, err := o.place(candidates[at], append(trail, s))
		if err != nil {
			return 0, err
		}
		level, after = max(level, before+1), append(after, candidates[at].Key)
	}
	if level == len(o.waves) {
		o.waves = append(o.waves, Wave{})
	}
	wave := &o.waves[level]
	o.level[s], wave.Steps, wave.After = level, append(wave.Steps, s), append(wave.After, after...)
	return level, nil
}
