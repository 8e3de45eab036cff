package kube

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
	discoveryv2 "k8s.io/api/apidiscovery/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

type catalog struct {
	reading sync.Mutex
	current atomic.Pointer[API]
	version atomic.Pointer[string]
}

// Version returns the server's version, such as "v1.34.3". It asks once for each discovery.
func (c *Client) Version(ctx context.Context) (string, error) {
	if known := c.catalog.version.Load(); known != nil {
		return *known, nil
	}
	answer, err := c.Object(ctx, Request{Path: "/version"})
	if err != nil {
		return "", err
	}
	version, _ := answer.Object["gitVersion"].(string)
	c.catalog.version.Store(&version)
	return version, nil
}

// API returns what the server serves. It asks only the first time.
func (c *Client) API(ctx context.Context) (*API, error) {
	if api := c.catalog.current.Load(); api != nil {
		return api, nil
	}
	return c.discover(ctx, time.Time{})
}

// KnownAPI returns the last answer of API or Rediscover, without a request. It is nil before the first.
func (c *Client) KnownAPI() *API { return c.catalog.current.Load() }

// Rediscover asks the server again. Callers that overlap share one answer.
func (c *Client) Rediscover(ctx context.Context) (*API, error) { return c.discover(ctx, time.Now()) }

func (c *Client) discover(ctx context.Context, notBefore time.Time) (*API, error) {
	c.catalog.reading.Lock()
	defer c.catalog.reading.Unlock()
	if api := c.KnownAPI(); api != nil && !api.asked.Before(notBefore) {
		return api, nil
	}
	api := &API{byKind: map[schema.GroupKind][]Resource{}, names: map[schema.GroupKind][]string{}, down: map[string]bool{}, asked: time.Now()}
	var lists [2]discoveryv2.APIGroupDiscoveryList
	var group errgroup.Group
	for i, path := range []string{"/api", "/apis"} {
		group.Go(func() error {
			body, err := c.Do(ctx, Request{Path: path, Accept: "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json"})
			if err != nil {
				return err
			}
			if err := json.Unmarshal(body, &lists[i]); err != nil || lists[i].Kind != "APIGroupDiscoveryList" {
				return &UnreachableError{Server: c.server.Host, Err: fmt.Errorf("%s does not answer as Kubernetes 1.30 or later does", path)}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, served := range append(lists[0].Items, lists[1].Items...) {
		for _, version := range served.Versions {
			api.add(schema.GroupVersion{Group: served.Name, Version: version.Version}, version)
		}
	}
	if c.catalog.current.Swap(api) != nil {
		c.catalog.version.Store(nil)
	}
	return api, nil
}

// Serving calls suffices with what the server serves, and once more with a fresh answer if an old one does not suffice.
func (c *Client) Serving(ctx context.Context, suffices func(*API) bool) error {
	api, err := c.API(ctx)
	if err != nil || suffices(api) || api.Age() < time.Second/2 {
		return err
	} else if api, err = c.Rediscover(ctx); err == nil {
		suffices(api)
	}
	return err
}
