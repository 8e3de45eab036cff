// Package watch keeps objects and their relatives current, and reports on them as they change.
//
// A [Watcher] shares its watches among its views. Watches are per kind and
// namespace, narrowed where that is possible, and opened when first needed.
package watch

import (
	"context"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"landfall.dev/landfall/internal/kube"
)

// Options adjust a [Watcher].
type Options struct {
	// ClusterWide watches each kind once for all namespaces, which suits a
	// program that follows many things. It needs cluster-wide rights.
	ClusterWide bool
	// Shared does the same within each namespace, and needs rights only there.
	Shared bool
	// Once lists objects and does not watch them.
	Once bool
	// Linger keeps a watch open for a while after its last view has ended, in case another needs it.
	Linger time.Duration
}

func (o Options) broad() bool { return o.ClusterWide || o.Shared }

// Watcher is a pool of watches on one cluster. It holds nothing open once its views have ended.
type Watcher struct {
	client  *kube.Client
	options Options

	mutex   sync.Mutex
	streams map[kube.Selection]*stream
}

// New returns a watcher. It makes no request.
func New(config *rest.Config, options Options) (*Watcher, error) {
	client, err := kube.New(config)
	if err != nil {
		return nil, err
	}
	return On(client, options), nil
}

// On is New for Landfall's own commands, which already have a client.
func On(client *kube.Client, options Options) *Watcher {
	return &Watcher{client: client, options: options, streams: map[kube.Selection]*stream{}}
}

// acquire returns the stream for a selection, and starts it for its first user.
func (w *Watcher) acquire(selection kube.Selection) *stream {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	s := w.streams[selection]
	if s == nil {
		ctx, stop := context.WithCancel(context.Background())
		s = newStream(selection, stop)
		w.streams[selection] = s
		go s.run(ctx, w.client, w.options.Once)
	}
	s.users++
	return s
}

func (w *Watcher) release(s *stream) {
	if w.options.Linger > 0 {
		time.AfterFunc(w.options.Linger, func() { w.leave(s) })
	} else {
		w.leave(s)
	}
}

func (w *Watcher) leave(s *stream) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if s.users--; s.users == 0 {
		s.stop()
		delete(w.streams, s.selection)
	}
}
