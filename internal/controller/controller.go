// Package controller runs the engine inside a cluster, for Releases, Monitors and ReleaseSets.
//
// Each resource has a goroutine of its own, which the work queue only wakes, so no wait holds up another resource.
package controller

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	api "landfall.dev/landfall/api/v1alpha1"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/render"
	"landfall.dev/landfall/internal/source"
	"landfall.dev/landfall/watch"
)

// Options are the operator's settings.
type Options struct {
	// Shard is the value of the shard label to serve. Without one, the resources that have no such label are served.
	Shard string
	// LeaderElection takes a Lease in Namespace.
	LeaderElection bool
	Namespace      string
	// MetricsAddress and ProbeAddress are "0" to serve none.
	MetricsAddress, ProbeAddress string
	Profiling                    bool
	AllowedSources               []netip.Prefix
	CrossNamespace               bool
	NotifyURL, NotifyFormat      string
	// Lease is how long a release's lock outlives a controller that is killed.
	Lease time.Duration
	Log   logr.Logger
}

// linger bridges the moment between a deploy's view and the live one.
const linger = 5 * time.Second

// controller is what the goroutines of all resources share.
type controller struct {
	Options
	client                *kube.Client
	watcher               *watch.Watcher
	cache                 client.Reader
	direct                client.Reader
	guard                 *source.Guard
	rights                *rights
	sources               *sources
	workers               *render.Workers
	metrics               *meters
	events, notifications outbox
	// starting bounds the deploys that render and write at once, and reading the records that are opened. Deploying counts the deploys under way.
	starting, reading admission
	deploying         atomic.Int64

	releases *fleet[*api.Release]
	monitors *fleet[*api.Monitor]
	sets     *fleet[*api.ReleaseSet]
}

// Run serves until ctx ends, or the leadership is lost.
func Run(ctx context.Context, cluster *rest.Config, options Options) (err error) {
	c := &controller{
		Options: options, guard: &source.Guard{Allowed: options.AllowedSources}, metrics: newMeters(), workers: render.NewWorkers(),
		starting: newAdmission(maxStarting, startingTime), reading: newAdmission(maxStarting, startingTime),
	}
	if c.client, err = kube.New(cluster); err != nil {
		return err
	} else if served, err := c.client.API(ctx); err != nil {
		return err
	} else if _, installed := served.Resource(api.GroupVersion.WithKind("Release")); !installed {
		return errors.New("the cluster does not have Landfall's CRDs; landfall install --crds-only adds them")
	}
	m, err := c.newManager(cluster)
	if err != nil {
		return err
	}
	defer c.metrics.register()()
	ctx, stop := context.WithCancel(ctx)
	c.watcher, c.cache, c.direct = watch.On(c.client, watch.Options{ClusterWide: true, Linger: linger}), m.GetCache(), m.GetAPIReader()
	c.sources, c.events, c.notifications = newSources(ctx, c), newOutbox(ctx, c.Log.WithName("events")), newOutbox(ctx, c.Log.WithName("notifications"))
	c.releases = newFleet(ctx, c, "Release", func() *api.Release { return &api.Release{} }, runRelease)
	c.monitors = newFleet(ctx, c, "Monitor", func() *api.Monitor { return &api.Monitor{} }, runMonitor)
	c.sets = newFleet(ctx, c, "ReleaseSet", func() *api.ReleaseSet { return &api.ReleaseSet{} }, runSet)
	c.rights = newRights(ctx, c.client, func(account string) {
		c.releases.rightsChanged(account)
		c.monitors.rightsChanged(account)
		c.sets.rightsChanged(account)
	})
	lead := manager.RunnableFunc(func(leading context.Context) error {
		// No informer is asked for before this: a manager that is stopped while it waits for one never returns.
		if err := errors.Join(c.watchMembers(ctx, m), c.rights.watch(m)); err != nil && ctx.Err() == nil {
			return err
		}
		<-leading.Done()
		// The Lease is given up only after every deploy has recorded its outcome and freed its lock.
		stop()
		c.releases.wait()
		return nil
	})
	defer stop()
	if err := errors.Join(c.releases.register(m), c.monitors.register(m), c.sets.register(m), m.Add(lead),
		m.AddHealthzCheck("ping", healthz.Ping), m.AddReadyzCheck("ping", healthz.Ping)); err != nil {
		return err
	}
	return m.Start(ctx)
}

func (c *controller) newManager(cluster *rest.Config) (manager.Manager, error) {
	scheme := runtime.NewScheme()
	text, lease := "!"+api.ShardLabel, "landfall"
	if c.Shard != "" {
		text, lease = api.ShardLabel+"="+c.Shard, "landfall-"+c.Shard
	}
	shard, err := labels.Parse(text)
	if err := errors.Join(err, api.AddToScheme(scheme), clientscheme.AddToScheme(scheme)); err != nil {
		return nil, fmt.Errorf("shard %q: %w", c.Shard, err)
	}
	cluster = rest.CopyConfig(cluster)
	cluster.QPS = -1
	metrics := server.Options{BindAddress: c.MetricsAddress}
	if c.Profiling {
		metrics.ExtraHandlers = profiles()
	}
	return manager.New(cluster, manager.Options{
		Scheme: scheme, Logger: c.Log, Metrics: metrics, HealthProbeBindAddress: c.ProbeAddress,
		LeaderElection: c.LeaderElection, LeaderElectionID: lease, LeaderElectionNamespace: c.Namespace, LeaderElectionReleaseOnCancel: true,
		// These outlast a restart of the API server.
		LeaseDuration: new(25 * time.Second), RenewDeadline: new(20 * time.Second), RetryPeriod: new(2 * time.Second),
		Controller: config.Controller{SkipNameValidation: new(true)},
		Cache: cache.Options{
			DefaultTransform: cache.TransformStripManagedFields(), SyncPeriod: new(1000 * time.Hour),
			ByObject: map[client.Object]cache.ByObject{&api.Release{}: {Label: shard}, &api.Monitor{}: {Label: shard}, &api.ReleaseSet{}: {Label: shard}},
		},
	})
}
