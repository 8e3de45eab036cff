package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/gate"
	"landfall.dev/landfall/internal/controller"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/store"
	"landfall.dev/landfall/object"
	"landfall.dev/landfall/watch"
)

func (a *app) controller() *cobra.Command {
	options := controller.Options{NotifyFormat: "generic"}
	command := &cobra.Command{
		Use: "controller", Short: "Run the controller, in a pod or from a kubeconfig", Args: arguments(),
		Long:    "Run the controller for Releases, Monitors and ReleaseSets, in a pod or from a kubeconfig.",
		Example: "  landfall install --crds-only && landfall controller\n  landfall controller --shard blue --leader-elect -n landfall-system",
	}
	flags := command.Flags()
	flags.StringVar(&options.Shard, "shard", "", "Serve the resources with the label "+api.ShardLabel+"=`NAME`; by default those without it")
	flags.BoolVar(&options.LeaderElection, "leader-elect", false, "Work only while holding a Lease in the namespace")
	flags.StringVar(&options.MetricsAddress, "metrics-address", "0", "Serve /metrics at this `address`; 0 serves none")
	flags.StringVar(&options.ProbeAddress, "probe-address", "0", "Serve /healthz and /readyz at this `address`; 0 serves none")
	flags.BoolVar(&options.Profiling, "profiling", false, "Serve /debug/pprof beside the metrics")
	flags.BoolVar(&options.CrossNamespace, "allow-cross-namespace-refs", false, "Let dependsOn, healthChecks and Monitors name objects in other namespaces")
	flags.StringVar(&options.NotifyURL, "notify-url", "", "Post changes of health to this `URL`; LANDFALL_NOTIFY_URL sets it too")
	flags.StringVar(&options.NotifyFormat, "notify-format", "generic", "The `format` to post: generic or slack")
	flags.Func("allow-source-cidr", "Let sources and kubeconfigs reach this loopback or link-local `range`", func(text string) error {
		for part := range strings.SplitSeq(text, ",") {
			prefix, err := netip.ParsePrefix(part)
			if err != nil {
				return errors.New("give a range such as 127.0.0.1/32")
			}
			options.AllowedSources = append(options.AllowedSources, prefix)
		}
		return nil
	})
	command.RunE = func(command *cobra.Command, _ []string) error {
		if options.NotifyFormat != "generic" && options.NotifyFormat != "slack" {
			return release.Invalid(errors.New("--notify-format is generic or slack"))
		}
		config, namespace, err := a.config()
		if err != nil {
			return err
		}
		options.Namespace, options.NotifyURL = namespace, cmp.Or(options.NotifyURL, os.Getenv("LANDFALL_NOTIFY_URL"))
		options.Log = logr.FromSlogHandler(slog.NewJSONHandler(a.Err, nil))
		runtimelog.SetLogger(options.Log)
		return controller.Run(command.Context(), config, options)
	}
	return command
}

func releases() kube.Resource {
	return kube.Resource{GroupVersionKind: api.GroupVersion.WithKind("Release"), Name: "releases", Namespaced: true}
}

// unlessControlled refuses to change a release that a Release would change back.
func unlessControlled(client *kube.Client) func(context.Context, *store.History) error {
	return func(ctx context.Context, history *store.History) error {
		if _, installed := client.KnownAPI().Resource(releases().GroupVersionKind); !installed || !history.Controlled() {
			return nil
		}
		owner, err := client.Get(ctx, releases(), history.Namespace, history.Name)
		if spec := field.Of(owner).At("spec"); err == nil && (owner == nil || spec.At("suspend").True() || spec.At("kubeConfig").Exists()) {
			return nil
		}
		return release.Invalid(fmt.Errorf(`the controller manages release %[1]s, and would undo this
Change its Release instead: spec.source, spec.rollbackTo or spec.hibernate, or delete it. To take over by hand:
kubectl patch releases.landfall.dev %[1]s -n %[2]s --type merge -p '{"spec":{"suspend":true}}'`, history.Name, history.Namespace))
	}
}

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
		obj, err := client.Send(ctx, kube.Request{Method: http.MethodPatch, Path: releases().Path(namespace, args[0]), ContentType: "application/merge-patch+json"},
			map[string]any{"metadata": map[string]any{"annotations": map[string]string{api.RequestAnnotation: request}}})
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
	holds := func(obj *unstructured.Unstructured, condition string) field.Value {
		return field.Of(obj).At("status", "conditions").Find("type", condition)
	}
	obj, err = view.Until(ctx, object.KeyOf(obj), func(obj *unstructured.Unstructured) bool {
		return obj == nil || field.Of(obj).At("status", "answered").Text() == request
	})
	if err != nil {
		return err
	}
	status := field.Of(obj).At("status")
	if source := holds(obj, api.SourceReady); source.At("status").False() {
		return errors.New(source.At("message").Text())
	} else if !holds(obj, api.Ready).At("status").True() {
		a.code = exitFailed
	}
	a.printer().Line("%s", strings.TrimSuffix(fmt.Sprintf("%s at revision %d: %s", cmp.Or(status.At("phase").Text(), "Deleted"), status.At("revision").Int(), status.At("cause").Text()), ": "))
	return nil
}
