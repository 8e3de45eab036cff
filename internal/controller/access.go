package controller

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/watch"
)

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
			converted[i] = health.Rule{
				APIVersion: r.APIVersion,
				Kind:       r.Kind,
				Suspended:  r.Suspended,
				InProgress: r.InProgress,
				Failed:     r.Failed,
				Degraded:   r.Degraded,
				Current:    r.Current,
				Message:    r.Message,
			}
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
