package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/object"
	"landfall.dev/landfall/watch"
)

func (a *app) reconcile() *cobra.Command {
	command := &cobra.Command{
		Use: "reconcile NAME", Short: "Have the controller fetch and apply a Release now, even one that failed", Args: arguments("NAME"),
		Example: "  landfall reconcile shop -n prod", ValidArgsFunction: a.completeRelease,
	}
	timeout := 2 * gate.DefaultTimeout
	command.Flags().Var(period{&timeout, false}, "timeout", "How long to wait for the outcome")
	wait := command.Flags().Bool("wait", true, "Wait for the outcome")
	command.RunE = func(command *cobra.Command, args []string) error {
		client, namespace, err := a.connect()
		if err := cmp.Or(release.ValidateName(args[0]), err); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeoutCause(command.Context(), timeout, fmt.Errorf("the controller has not answered: %w", context.DeadlineExceeded))
		defer cancel()
		request := time.Now().UTC().Format(time.RFC3339Nano)
		obj, err := client.Send(
			ctx,
			kube.Request{Method: http.MethodPatch, Path: releases().Path(namespace, args[0]), ContentType: "application/merge-patch+json"},
			map[string]any{"metadata": map[string]any{"annotations": map[string]string{api.RequestAnnotation: request}}},
		)
		if spec := field.Of(obj).At("spec"); apierrors.IsNotFound(err) {
			return release.Invalid(fmt.Errorf("there is no Release %s in namespace %s", args[0], namespace))
		} else if err != nil {
			return err
		} else if spec.At("suspend").True() || spec.At("hibernate").True() {
			return release.Invalid(fmt.Errorf("the Release %s is suspended or hibernated; it runs once that ends", args[0]))
		}
		if a.printer().Line("%s: asked for a run", args[0]); !*wait {
			return nil
		}
		return a.awaitRun(ctx, client, obj, request)
	}
	return command
}

func (a *app) awaitRun(ctx context.Context, client *kube.Client, obj *unstructured.Unstructured, request string) error {
	view, err := watch.On(client, watch.Options{}).Watch(ctx, watch.Request{Objects: []*unstructured.Unstructured{obj}})
	if err != nil {
		return err
	}
	obj, err = view.Until(ctx, object.KeyOf(obj), func(obj *unstructured.Unstructured) bool {
		return obj == nil || field.Of(obj).At("status", "answered").Text() == request
	})
	if err != nil {
		return err
	}
	status := field.Of(obj).At("status")
	if source := field.Of(obj).Condition(api.SourceReady); source.At("status").False() {
		return errors.New(source.At("message").Text())
	} else if !field.Of(obj).Condition(api.Ready).At("status").True() {
		a.code = exitFailed
	}
	outcome := fmt.Sprintf("%s at revision %d", cmp.Or(status.At("phase").Text(), "Deleted"), status.At("revision").Int())
	a.printer().Line("%s", strings.TrimSuffix(outcome+": "+status.At("cause").Text(), ": "))
	return nil
}
