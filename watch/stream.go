package watch

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/kube"
)

// refusedRetry is how often a refused list is tried again, in case rights or a CRD have arrived.
const refusedRetry = time.Minute

// run keeps the stream current until ctx ends.
func (s *stream) run(ctx context.Context, client *kube.Client, once bool) {
	version := ""
	for failures := 0; ctx.Err() == nil; {
		var err error
		if version == "" {
			var objs []*unstructured.Unstructured
			if objs, version, err = client.List(ctx, s.selection, s.hasListed()); err == nil {
				s.replace(objs, version)
			}
		}
		if once || err == nil && !s.selection.Resource.Watchable {
			s.setError(err)
			return
		}
		opened := time.Now()
		if err == nil {
			version, err = s.follow(ctx, client, version)
		}
		if time.Since(opened) > time.Second {
			failures = 0
		}
		switch {
		case apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || apierrors.IsTimeout(err):
			version = ""
		case refused(err):
			version = ""
			s.setError(err)
			s.pause(ctx, refusedRetry)
			continue
		case err != nil:
			s.setError(err)
		}
		if failures++; failures > 1 {
			s.pause(ctx, kube.Backoff(failures-2))
		}
	}
}

func refused(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsNotFound(err) || apierrors.IsMethodNotSupported(err)
}

func (s *stream) pause(ctx context.Context, delay time.Duration) {
	select {
	case <-ctx.Done():
	case <-s.kicked:
	case <-time.After(delay):
	}
}

// follow applies changes until the watch ends, and returns the version to resume from.
func (s *stream) follow(ctx context.Context, client *kube.Client, version string) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-s.kicked:
			cancel()
		case <-ctx.Done():
		}
	}()
	opened := false
	err := client.Watch(ctx, s.selection, version, func(change string, obj *unstructured.Unstructured) {
		if change == kube.Opened {
			opened = true
			s.setError(nil)
			return
		}
		version = obj.GetResourceVersion()
		s.apply(change, obj)
	})
	// A connection that drops is no news about the cluster, unless the next one fails too.
	if _, answered := errors.AsType[*apierrors.StatusError](err); !answered && (opened || ctx.Err() != nil) {
		return version, nil
	}
	return version, err
}

// kick has the stream connect anew if it has heard nothing for the given time.
func (s *stream) kick(silence time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if time.Since(s.heard) >= silence {
		s.heard = time.Now()
		s.kicked.Ring()
	}
}
