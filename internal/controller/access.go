package controller

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/source"
	"landfall.dev/landfall/object"
	"landfall.dev/landfall/watch"
)

func digest(values ...any) string {
	text, _ := json.Marshal(values) // all are plain data
	return fmt.Sprintf("%.12x", sha256.Sum256(text))
}

// access is a cluster as one resource may see and change it.
type access struct {
	client  *kube.Client
	watcher *watch.Watcher
	viewing watch.Request
	// key changes when any of the above would behave differently.
	key string
}

// access returns the controller's own cluster, through the resource's service account.
func (a *actor[T]) access(accountName string, rules []api.HealthRule) (access, error) {
	account := accountOf(a.latest().GetNamespace(), accountName)
	a.useAccount(account)
	granted := access{client: a.client.As(account), watcher: a.watcher, key: digest(account, a.rightsEpoch.Load(), rules)}
	granted.viewing.NoLogs, granted.viewing.MayRead = true, a.rights.mayRead(account)
	err := a.rules.keep(context.Background(), digest(rules), func(context.Context) (*health.Rules, error) {
		converted := make([]health.Rule, len(rules))
		for i, r := range rules {
			converted[i] = health.Rule{APIVersion: r.APIVersion, Kind: r.Kind, Suspended: r.Suspended, InProgress: r.InProgress, Failed: r.Failed, Degraded: r.Degraded, Current: r.Current, Message: r.Message}
		}
		return health.NewRules(converted...)
	})
	granted.viewing.Rules = a.rules.value
	return granted, err
}

func (c access) watch(ctx context.Context, objects []*unstructured.Unstructured, queries ...watch.Query) (*watch.View, error) {
	request := c.viewing
	request.Objects, request.Queries = objects, queries
	return c.watcher.Watch(ctx, request)
}

// kindOf finds a kind that may be given without its API version.
func kindOf(ctx context.Context, client *kube.Client, apiVersion, kind string) (kube.Resource, error) {
	served, err := client.API(ctx)
	for err == nil {
		resource, found := served.AnyVersion(schema.FromAPIVersionAndKind(apiVersion, kind))
		if apiVersion == "" {
			resource, found = served.Named(kind)
		}
		if found {
			return resource, nil
		} else if !served.Stale() {
			return resource, fmt.Errorf("%w %s %s", errUnserved, kind, apiVersion)
		}
		served, err = client.Rediscover(ctx)
	}
	return kube.Resource{}, err
}

var errUnserved = errors.New("the cluster does not serve the kind")

// stubs returns the objects that references name.
func (c *controller) stubs(ctx context.Context, client *kube.Client, home string, references []api.Reference) (stubs []*unstructured.Unstructured, err error) {
	for _, ref := range references {
		if ref.Kind == "" || ref.Kind == "Release" && ref.APIVersion == "" {
			ref.APIVersion, ref.Kind = api.GroupVersion.String(), "Release"
		}
		resource, err := kindOf(ctx, client, ref.APIVersion, ref.Kind)
		if errors.Is(err, errUnserved) && ref.APIVersion != "" {
			// Its CRD may yet come, which the view waits for.
			resource = kube.Resource{GroupVersionKind: schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind), Namespaced: true}
		} else if err != nil {
			return nil, err
		}
		key := object.NewKey(resource.GroupKind(), cmp.Or(ref.Namespace, home), ref.Name)
		if !resource.Namespaced {
			key.Namespace = ""
		} else if key.Namespace != home && !c.CrossNamespace {
			return nil, fmt.Errorf("%s is in namespace %s, and references do not cross namespaces unless the controller runs with --allow-cross-namespace-refs", key, key.Namespace)
		}
		stubs = append(stubs, key.Stub(resource.Version))
	}
	return stubs, nil
}

func queryOf(ctx context.Context, client *kube.Client, namespace string, selector api.Selector) (query watch.Query, err error) {
	query.Namespace = namespace
	if query.Selector, err = metav1.LabelSelectorAsSelector(&selector.LabelSelector); err != nil || selector.Kind == "" {
		return query, err
	}
	resource, err := kindOf(ctx, client, selector.APIVersion, selector.Kind)
	query.Kinds = []schema.GroupKind{resource.GroupKind()}
	return query, err
}

// remoteConfig reads a tenant's kubeconfig, which must not make the controller read its own files, run a program or pass the guard.
func remoteConfig(text string, guard *source.Guard) (*rest.Config, error) {
	file, err := clientcmd.Load([]byte(text))
	if err != nil {
		return nil, errors.New("the kubeconfig is not valid") // the parser may quote it
	}
	var refused []string
	refuse := func(name string, set bool) {
		if set {
			refused = append(refused, name)
		}
	}
	for _, user := range file.AuthInfos {
		refuse("exec", user.Exec != nil)
		refuse("auth-provider", user.AuthProvider != nil)
		refuse("tokenFile", user.TokenFile != "")
		refuse("client-certificate", user.ClientCertificate != "")
		refuse("client-key", user.ClientKey != "")
	}
	for _, cluster := range file.Clusters {
		refuse("certificate-authority", cluster.CertificateAuthority != "")
		refuse("proxy-url", cluster.ProxyURL != "")
	}
	if len(refused) > 0 {
		return nil, fmt.Errorf("the kubeconfig may not use %s: give tokens and certificates as data", strings.Join(refused, ", "))
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, file.CurrentContext, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, errors.New("the kubeconfig has no usable current context")
	}
	config.Dial, config.Proxy = guard.DialContext, func(*http.Request) (*url.URL, error) { return nil, nil }
	return config, nil
}
