package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/source"
	"landfall.dev/landfall/watch"
)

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

// target returns the cluster that the release goes to.
func (r *releaseActor) target(ctx context.Context, local access, config *api.KubeConfig) (access, error) {
	if config == nil {
		r.remote.drop()
		r.remoteIdentity = ""
		return local, nil
	}
	data, salt, err := r.entries(ctx, "Secret", config.SecretRef.Name)
	text := cmp.Or(data[config.SecretRef.Key], data["value"], data["value.yaml"], data["kubeconfig"])
	if err != nil {
		return access{}, err
	} else if text == "" || config.SecretRef.Key != "" && data[config.SecretRef.Key] == "" {
		return access{}, fmt.Errorf("the Secret %s has no key %s", config.SecretRef.Name, cmp.Or(config.SecretRef.Key, "value"))
	}
	r.remoteIdentity = digest(salt, text)
	err = r.remote.keep(ctx, digest(text, local.key), func(context.Context) (remote access, err error) {
		cluster, err := remoteConfig(text, r.guard)
		if err == nil {
			remote.client, err = kube.New(cluster)
		}
		remote.watcher, remote.viewing, remote.key = watch.On(remote.client, watch.Options{}), local.viewing, digest(text, local.key)
		remote.viewing.MayRead = nil
		return remote, err
	})
	return r.remote.value, err
}
