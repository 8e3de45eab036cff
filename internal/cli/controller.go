package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	runtimelog "sigs.k8s.io/controller-runtime/pkg/log"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/internal/controller"
	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/store"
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

func releases() kube.Resource { return kube.Known(api.GroupVersion.WithKind("Release")) }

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
