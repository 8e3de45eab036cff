package recording

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

const pollInterval = 500 * time.Millisecond

// Player plays scenarios on one cluster.
type Player struct {
	typed   kubernetes.Interface
	dynamic dynamic.Interface
}

// NewPlayer returns a player for the cluster of config.
func NewPlayer(config *rest.Config) (*Player, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	typed, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	untyped, err := dynamic.NewForConfig(config)
	return &Player{typed: typed, dynamic: untyped}, err
}

// Play runs the scenario in a new namespace of its name, records it, and deletes the namespace.
func (p *Player) Play(ctx context.Context, scenario Scenario) (recording *Recording, err error) {
	if err := p.createNamespace(ctx, scenario); err != nil {
		return nil, fmt.Errorf("create namespace: %w", err)
	}
	defer func() { err = errors.Join(err, p.cleanUp(context.WithoutCancel(ctx), scenario)) }()
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
	_, err = p.typed.CoreV1().ServiceAccounts(scenario.Name).Create(ctx, account, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return nil, err
	}
	for _, object := range scenario.Objects {
		if err := p.create(ctx, scenario, object); err != nil {
			return nil, fmt.Errorf("create %s: %w", identify(object), err)
		}
	}
	return p.await(ctx, scenario)
}

// createNamespace takes the labels from the scenario's Namespace object, if it has one.
func (p *Player) createNamespace(ctx context.Context, scenario Scenario) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: scenario.Name}}
	if first := scenario.Objects[0]; first.GetKind() == "Namespace" {
		namespace.Labels = first.GetLabels()
	}
	_, err := p.typed.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
	return err
}

func (p *Player) create(ctx context.Context, scenario Scenario, object *unstructured.Unstructured) error {
	if object.GetKind() == "Namespace" {
		return nil
	}
	client := p.resource(object.GroupVersionKind(), scenario.Name)
	if _, err := client.Create(ctx, object, metav1.CreateOptions{}); err != nil {
		return err
	}
	if slices.Contains(scenario.Delete, identify(object)) {
		return client.Delete(ctx, object.GetName(), metav1.DeleteOptions{})
	}
	return nil
}

// await returns the first snapshot that meets the scenario's conditions and equals the one
// before it. A snapshot takes many reads, so a lone one may mix two moments.
func (p *Player) await(ctx context.Context, scenario Scenario) (recording *Recording, err error) {
	var facts []string
	err = wait.PollUntilContextCancel(ctx, pollInterval, false, func(ctx context.Context) (bool, error) {
		before := facts
		if recording, err = p.snapshot(ctx, scenario); err != nil {
			return false, err
		}
		if facts, err = recording.Facts(); err != nil {
			return false, err
		}
		return len(scenario.unmet(facts)) == 0 && slices.Equal(before, facts), nil
	})
	if err != nil {
		return nil, fmt.Errorf("wait for %q: %w; last seen:\n%s", scenario.unmet(facts), err, strings.Join(facts, "\n"))
	}
	return recording, nil
}

func (p *Player) cleanUp(ctx context.Context, scenario Scenario) error {
	err := p.typed.CoreV1().Namespaces().Delete(ctx, scenario.Name, metav1.DeleteOptions{})
	for _, object := range scenario.Objects {
		if len(object.GetFinalizers()) > 0 {
			_, patchErr := p.resource(object.GroupVersionKind(), scenario.Name).Patch(ctx, object.GetName(),
				types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`), metav1.PatchOptions{})
			err = errors.Join(err, patchErr)
		}
	}
	return err
}

func (p *Player) resource(kind schema.GroupVersionKind, namespace string) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	return p.dynamic.Resource(resource).Namespace(namespace)
}

func identify(object *unstructured.Unstructured) string {
	return object.GetKind() + "/" + object.GetName()
}
