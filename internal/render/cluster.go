package render

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/manifest"
)

// helmVersion is that of the SDK, which charts compare with.
const helmVersion = "v4.3.2"

// capabilitiesLast is how long a program that keeps running trusts what the cluster served.
const capabilitiesLast = 2 * time.Second

// cluster is what a chart may ask of its target.
type cluster interface {
	served(ctx context.Context) (served, error)
	// find returns the JSON of an object or a list, which is empty if there is none.
	find(ctx context.Context, wanted lookup) ([]byte, error)
}

type served struct {
	Version     string
	APIVersions []string
}

type lookup struct{ APIVersion, Kind, Namespace, Name string }

// liveCluster asks the server. Unlike Helm, it does not repeat discovery for each lookup.
type liveCluster struct {
	client  *kube.Client
	answers map[lookup][]byte
	// fault is why the server gave no answer. A template's error keeps only its text.
	fault error
}

func (c *liveCluster) served(ctx context.Context) (s served, err error) {
	if c.client == nil {
		return served{common.DefaultCapabilities.KubeVersion.Version, common.DefaultCapabilities.APIVersions}, nil
	}
	api, err := c.client.API(ctx)
	if err == nil && api.Age() > capabilitiesLast {
		api, err = c.client.Rediscover(ctx)
	}
	if err == nil {
		s.APIVersions = api.Versions()
		s.Version, err = c.client.Version(ctx)
	}
	c.fault = err
	return s, err
}

func (c *liveCluster) find(ctx context.Context, wanted lookup) ([]byte, error) {
	resource, served := c.client.KnownAPI().Resource(schema.FromAPIVersionAndKind(wanted.APIVersion, wanted.Kind))
	if !served {
		return []byte("{}"), nil
	} else if strings.Contains(wanted.Namespace+wanted.Name, "/") {
		return nil, fmt.Errorf("%q is not a valid namespace and name", wanted.Namespace+" "+wanted.Name)
	}
	if c.answers[wanted] == nil {
		body, err := c.client.Do(ctx, kube.Request{Path: resource.Path(wanted.Namespace, wanted.Name)})
		if apierrors.IsNotFound(err) {
			body = []byte("{}")
		} else if c.fault = err; err != nil {
			return nil, err
		}
		c.answers[wanted] = body
	}
	return c.answers[wanted], nil
}

// capabilitiesOf counts a chart's own CRDs as served, since they are applied first.
func capabilitiesOf(ctx context.Context, target cluster, definitions []manifest.Document) (*common.Capabilities, error) {
	known, err := target.served(ctx)
	if err != nil {
		return nil, err
	}
	parsed, err := common.ParseKubeVersion(known.Version)
	if err != nil {
		return nil, fmt.Errorf("read the cluster's version: %w", err)
	}
	capabilities := &common.Capabilities{
		KubeVersion: *parsed,
		APIVersions: slices.Clone(known.APIVersions),
		HelmVersion: common.DefaultCapabilities.HelmVersion,
	}
	capabilities.HelmVersion.Version = helmVersion
	for _, doc := range definitions {
		for _, resource := range kube.DefinedBy(doc.Object) {
			capabilities.APIVersions = append(capabilities.APIVersions, resource.APIVersion(), resource.APIVersion()+"/"+resource.Kind)
		}
	}
	return capabilities, nil
}

// lookupIn returns the template function.
func lookupIn(ctx context.Context, target cluster) func(apiVersion, kind, namespace, name string) (map[string]any, error) {
	return func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		body, err := target.find(ctx, lookup{apiVersion, kind, namespace, name})
		if err != nil {
			return nil, err
		}
		obj, err := kube.Decode(body)
		for _, item := range field.Of(obj).At("items").List() {
			if fields := item.Map(); fields != nil && name == "" {
				fields["apiVersion"], fields["kind"] = apiVersion, kind
			}
		}
		return obj.Object, err
	}
}
