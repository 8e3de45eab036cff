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

// capabilitiesOf counts a chart's own CRDs as served, since they are applied first.
func capabilitiesOf(ctx context.Context, client *kube.Client, definitions []manifest.Document) (*common.Capabilities, error) {
	if client == nil {
		return common.DefaultCapabilities, nil
	}
	version, err := client.Version(ctx)
	if err != nil {
		return nil, err
	}
	api, err := client.API(ctx)
	if err == nil && api.Age() > capabilitiesLast {
		api, err = client.Rediscover(ctx)
	}
	if err != nil {
		return nil, err
	}
	parsed, err := common.ParseKubeVersion(version)
	if err != nil {
		return nil, fmt.Errorf("read the cluster's version: %w", err)
	}
	capabilities := &common.Capabilities{KubeVersion: *parsed, APIVersions: slices.Clone(api.Versions()), HelmVersion: common.DefaultCapabilities.HelmVersion}
	capabilities.HelmVersion.Version = helmVersion
	for _, doc := range definitions {
		for _, resource := range kube.DefinedBy(doc.Object) {
			capabilities.APIVersions = append(capabilities.APIVersions, resource.APIVersion(), resource.APIVersion()+"/"+resource.Kind)
		}
	}
	return capabilities, nil
}

// lookup is the template function. Unlike Helm's own, it does not repeat discovery for each call.
func lookup(ctx context.Context, client *kube.Client) func(apiVersion, kind, namespace, name string) (map[string]any, error) {
	answers := map[string][]byte{}
	return func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		found := map[string]any{}
		resource, served := client.KnownAPI().Resource(schema.FromAPIVersionAndKind(apiVersion, kind))
		if !served {
			return found, nil
		} else if strings.Contains(namespace+name, "/") {
			return nil, fmt.Errorf("%q is not a valid namespace and name", namespace+" "+name)
		}
		path := resource.Path(namespace, name)
		if answers[path] == nil {
			body, err := client.Do(ctx, kube.Request{Path: path})
			if apierrors.IsNotFound(err) {
				body = []byte("{}")
			} else if err != nil {
				return nil, err
			}
			answers[path] = body
		}
		obj, err := kube.Decode(answers[path])
		for _, item := range field.Of(obj).At("items").List() {
			if fields := item.Map(); fields != nil && name == "" {
				fields["apiVersion"], fields["kind"] = apiVersion, kind
			}
		}
		return obj.Object, err
	}
}
