package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
)

var errNoCluster = errors.New("no cluster to talk to")

// simplifyClusterFlags keeps the rarer of kubectl's flags out of every command's help.
func (a *app) simplifyClusterFlags(root *cobra.Command) {
	root.PersistentFlags().VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = !slices.Contains([]string{"namespace", "context", "kubeconfig"}, flag.Name)
	})
	root.PersistentFlags().Lookup("kubeconfig").Usage = "Path to the kubeconfig; kubectl's other cluster flags, such as --as and --server, work too"
	root.PersistentFlags().Lookup("namespace").Usage = "Namespace to work in"
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.Replace(name, "kube-context", "context", 1))
	})
}

// config reads the kubeconfig. Unlike kubectl, it does not guess at localhost:8080.
func (a *app) config() (config *rest.Config, namespace string, err error) {
	loader := a.cluster.ToRawKubeConfigLoader()
	if config, err = loader.ClientConfig(); err == nil {
		namespace, _, err = loader.Namespace()
	}
	if clientcmd.IsEmptyConfig(err) || err == nil && config.Host == clientcmd.ClusterDefaults.Server && *a.cluster.APIServer == "" {
		return nil, "", fmt.Errorf("%w: no kubeconfig with a current context was found; set KUBECONFIG or pass --kubeconfig", errNoCluster)
	} else if err != nil {
		return nil, "", fmt.Errorf("%w: %w", errNoCluster, err)
	} else if len(validation.IsDNS1123Label(namespace)) > 0 {
		return nil, "", release.Invalid(fmt.Errorf("%q is not a valid name for a namespace", namespace))
	}
	config.UserAgent = "landfall/" + Version()
	return config, namespace, nil
}

func (a *app) connect() (*kube.Client, string, error) {
	config, namespace, err := a.config()
	if err != nil {
		return nil, "", err
	}
	client, err := kube.New(config)
	if err != nil {
		return nil, "", fmt.Errorf("%w: %w", errNoCluster, err)
	}
	return client, namespace, nil
}
