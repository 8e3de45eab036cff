package diagnose

import (
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/object"
)

// podReference is something that a pod cannot start without.
type podReference struct {
	target object.Key
	// key is the entry needed of a ConfigMap or Secret, if only one is.
	key   string
	field string
	// user is the container or the volume that holds the reference.
	user string
}

// referencesOf lists the required references of a pod spec that lies at path.
func referencesOf(spec field.Value, path, namespace string) []podReference {
	var all []podReference
	add := func(kind schema.GroupKind, from field.Value, nameField, at, user string) {
		name := from.At(nameField).Text()
		if name == "" || from.At("optional").True() {
			return
		}
		ref := podReference{target: object.NewKey(kind, namespace, name), key: from.At("key").Text(), field: at, user: user}
		all = append(all, ref)
		for _, item := range from.At("items").List() {
			ref.key = item.At("key").Text()
			all = append(all, ref)
		}
	}
	each := func(parent field.Value, at, list string, visit func(item field.Value, at string)) {
		for i, item := range parent.At(list).List() {
			visit(item, at+"."+list+"["+strconv.Itoa(i)+"]")
		}
	}
	for _, list := range []string{"initContainers", "containers"} {
		each(spec, path, list, func(container field.Value, at string) {
			name := container.At("name").Text()
			each(container, at, "envFrom", func(from field.Value, at string) {
				add(object.ConfigMap, from.At("configMapRef"), "name", at, name)
				add(object.Secret, from.At("secretRef"), "name", at, name)
			})
			each(container, at, "env", func(variable field.Value, at string) {
				add(object.ConfigMap, variable.At("valueFrom", "configMapKeyRef"), "name", at, name)
				add(object.Secret, variable.At("valueFrom", "secretKeyRef"), "name", at, name)
			})
		})
	}
	each(spec, path, "volumes", func(volume field.Value, at string) {
		name := volume.At("name").Text()
		if !mounted(spec, name) && !volume.At("persistentVolumeClaim").Exists() {
			return // the kubelet sets up only the volumes that a container uses
		}
		add(object.ConfigMap, volume.At("configMap"), "name", at, name)
		add(object.Secret, volume.At("secret"), "secretName", at, name)
		add(object.Claim, volume.At("persistentVolumeClaim"), "claimName", at, name)
		for _, source := range volume.At("projected", "sources").List() {
			add(object.ConfigMap, source.At("configMap"), "name", at, name)
			add(object.Secret, source.At("secret"), "name", at, name)
		}
	})
	return all
}

func mounted(spec field.Value, volume string) bool {
	for _, container := range append(spec.At("initContainers").List(), spec.At("containers").List()...) {
		if container.At("volumeMounts").Find("name", volume).Exists() {
			return true
		}
	}
	return false
}

func missing(key object.Key, at string) Cause {
	return Cause{
		Class: MayHeal, Reason: key.Kind + "NotFound", Subject: key.Name, wants: key,
		Message: fmt.Sprintf("%s %s does not exist", key.Kind, key.Name), Fix: "create it, or correct the name", Field: at,
	}
}

func hasKey(obj *unstructured.Unstructured, key string) bool {
	root := field.Of(obj)
	return root.At("data", key).Exists() || root.At("binaryData", key).Exists() || root.At("stringData", key).Exists()
}

// unmet returns the cause if the reference leads nowhere. Known is false if that cannot be told.
func (r podReference) unmet(cluster Cluster) (cause *Cause, known bool) {
	declared := cluster.Declared().Get(r.target)
	if declared != nil && (r.key == "" || hasKey(declared, r.key)) {
		return nil, true
	}
	live, known := cluster.Get(r.target)
	switch {
	case live != nil && (r.key == "" || hasKey(live, r.key)):
		return nil, true
	case declared == nil && live == nil:
		return new(missing(r.target, r.field)), known
	}
	return new(r.missingKey(cluster.Declared())), known
}

func (r podReference) missingKey(all *Declared) Cause {
	cause := Cause{
		Class: MayHeal, Reason: r.target.Kind + "KeyNotFound", Subject: r.target.Name + "/" + r.key,
		Message: fmt.Sprintf("key %s does not exist in %s %s", r.key, r.target.Kind, r.target.Name),
		Fix:     "add the key, or correct its name", Field: r.field,
	}
	// An empty or annotated one is often a placeholder that a controller fills in.
	if declared := all.Get(r.target); declared != nil && !all.writers && !placeholder(declared) {
		cause.Class = Certain
	}
	return cause
}

func placeholder(obj *unstructured.Unstructured) bool {
	root := field.Of(obj)
	for name := range root.At("metadata", "annotations").Map() {
		if mentions(name, "inject", "generat", "replicat", "reflect", "service-account.name") {
			return true
		}
	}
	return len(root.At("data").Map())+len(root.At("stringData").Map())+len(root.At("binaryData").Map()) == 0
}
