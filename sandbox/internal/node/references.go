package node

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/utils/ptr"
)

const (
	configMap = "ConfigMap"
	secret    = "Secret"
)

// keysOf returns the keys of a ConfigMap or Secret in the pod's namespace.
func (p *pod) keysOf(kind, name string) ([]string, error) {
	core, ctx := p.kubelet.client.CoreV1(), p.kubelet.ctx
	if kind == secret {
		found, err := core.Secrets(p.object.Namespace).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return nil, fmt.Errorf("secret %q not found", name)
		}
		return slices.Collect(maps.Keys(found.Data)), nil
	}
	found, err := core.ConfigMaps(p.object.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, fmt.Errorf("configmap %q not found", name)
	}
	return slices.AppendSeq(slices.Collect(maps.Keys(found.Data)), maps.Keys(found.BinaryData)), nil
}

func (p *pod) hasPullSecret() bool {
	var absent []string
	for _, ref := range p.object.Spec.ImagePullSecrets {
		if _, err := p.keysOf(secret, ref.Name); err != nil {
			absent = append(absent, ref.Name)
		}
	}
	if len(absent) > 0 {
		p.event("", corev1.EventTypeWarning, "FailedToRetrieveImagePullSecret", fmt.Sprintf(
			"Unable to retrieve some image pull secrets (%s); attempting to pull the image may not succeed.", strings.Join(absent, ", ")))
	}
	return len(absent) < len(p.object.Spec.ImagePullSecrets)
}

// configure does what may end in CreateContainerConfigError.
func (c *container) configure(s script) error {
	var first error
	need := func(kind, name, key string, optional *bool) {
		if first != nil || ptr.Deref(optional, false) {
			return
		}
		keys, err := c.pod.keysOf(kind, name)
		if first = err; err == nil && key != "" && !slices.Contains(keys, key) {
			first = fmt.Errorf("couldn't find key %s in %s %s/%s", key, kind, c.pod.object.Namespace, name)
		}
	}
	for _, from := range c.spec.EnvFrom {
		if ref := from.ConfigMapRef; ref != nil {
			need(configMap, ref.Name, "", ref.Optional)
		} else if ref := from.SecretRef; ref != nil {
			need(secret, ref.Name, "", ref.Optional)
		}
	}
	for _, variable := range c.spec.Env {
		from := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
		if ref := from.ConfigMapKeyRef; ref != nil {
			need(configMap, ref.Name, ref.Key, ref.Optional)
		} else if ref := from.SecretKeyRef; ref != nil {
			need(secret, ref.Name, ref.Key, ref.Optional)
		}
	}
	if first != nil {
		return first
	}
	return c.checkUser(s.Root)
}

func (c *container) checkUser(imageIsRoot bool) error {
	own := ptr.Deref(c.spec.SecurityContext, corev1.SecurityContext{})
	shared := ptr.Deref(c.pod.object.Spec.SecurityContext, corev1.PodSecurityContext{})
	user := ptr.Deref(own.RunAsUser, ptr.Deref(shared.RunAsUser, -1))
	where := fmt.Sprintf("(pod: %q, container: %s)", c.pod.fullName(), c.spec.Name)
	switch {
	case !ptr.Deref(own.RunAsNonRoot, ptr.Deref(shared.RunAsNonRoot, false)):
	case user == 0:
		return errors.New("container's runAsUser breaks non-root policy " + where)
	case user < 0 && imageIsRoot:
		return errors.New("container has runAsNonRoot and image will run as root " + where)
	}
	return nil
}

// mount reports whether every volume could be set up.
func (p *pod) mount() bool {
	mounted := true
	for _, volume := range p.object.Spec.Volumes {
		if err := p.setUp(volume); err != nil {
			p.event("", corev1.EventTypeWarning, "FailedMount", fmt.Sprintf("MountVolume.SetUp failed for volume %q : %v", volume.Name, err))
			mounted = false
		}
	}
	return mounted
}

func (p *pod) setUp(volume corev1.Volume) error {
	switch {
	case p.object.Annotations[annotationPrefix+"failed-mount"] == volume.Name && volume.HostPath != nil:
		return fmt.Errorf("hostPath type check failed: %s is not a directory", volume.HostPath.Path)
	case volume.Secret != nil:
		return p.project(secret, volume.Secret.SecretName, volume.Secret.Items, volume.Secret.Optional)
	case volume.ConfigMap != nil:
		return p.project(configMap, volume.ConfigMap.Name, volume.ConfigMap.Items, volume.ConfigMap.Optional)
	case volume.Projected == nil || strings.HasPrefix(volume.Name, "kube-api-access-"):
		return nil
	}
	var faults []error
	for _, source := range volume.Projected.Sources {
		if from := source.Secret; from != nil {
			faults = append(faults, p.project(secret, from.Name, from.Items, from.Optional))
		} else if from := source.ConfigMap; from != nil {
			faults = append(faults, p.project(configMap, from.Name, from.Items, from.Optional))
		}
	}
	return utilerrors.NewAggregate(faults)
}

func (p *pod) project(kind, name string, items []corev1.KeyToPath, optional *bool) error {
	if ptr.Deref(optional, false) {
		return nil
	}
	keys, err := p.keysOf(kind, name)
	for _, item := range items {
		switch {
		case err != nil || slices.Contains(keys, item.Key):
		case kind == secret:
			err = errors.New("references non-existent secret key: " + item.Key)
		default:
			err = errors.New("configmap references non-existent config key: " + item.Key)
		}
	}
	return err
}
