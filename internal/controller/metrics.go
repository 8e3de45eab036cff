package controller

import (
	"net/http"
	"net/http/pprof"
	"strconv"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// meters are the controller's own metrics. docs/controller.md lists them.
type meters struct {
	phases      *prometheus.GaugeVec
	deploys     *prometheus.HistogramVec
	fetches     *prometheus.CounterVec
	corrections prometheus.Counter
	// shown holds the phase of each resource that has a series.
	shown sync.Map
}

func newMeters() *meters {
	return &meters{
		phases: prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: "landfall_phase", Help: "1 for the present phase of each resource."},
			[]string{"kind", "resource_namespace", "name", "phase"}),
		deploys: prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "landfall_deploy_seconds", Help: "Time from the start of a deploy to its end.",
			Buckets: prometheus.ExponentialBuckets(0.25, 2, 13)}, []string{"outcome"}),
		fetches: prometheus.NewCounterVec(
			prometheus.CounterOpts{Name: "landfall_source_fetches_total", Help: "Times that a source was asked."},
			[]string{"succeeded"},
		),
		corrections: prometheus.NewCounter(prometheus.CounterOpts{Name: "landfall_drift_corrections_total", Help: "Objects that were put back."}),
	}
}

func (m *meters) register() (unregister func()) {
	all := []prometheus.Collector{m.phases, m.deploys, m.fetches, m.corrections}
	for _, collector := range all {
		_ = metrics.Registry.Register(collector) // only a second controller in one process fails, and it goes without
	}
	return func() {
		for _, collector := range all {
			metrics.Registry.Unregister(collector)
		}
	}
}

func (m *meters) phase(kind string, obj client.Object, phase string) {
	if before, had := m.shown.Swap([3]string{kind, obj.GetNamespace(), obj.GetName()}, phase); before != phase {
		if had {
			m.phases.DeleteLabelValues(kind, obj.GetNamespace(), obj.GetName(), before.(string))
		}
		m.phases.WithLabelValues(kind, obj.GetNamespace(), obj.GetName(), phase).Set(1)
	}
}

func (m *meters) forget(kind string, name types.NamespacedName) {
	if before, had := m.shown.LoadAndDelete([3]string{kind, name.Namespace, name.Name}); had {
		m.phases.DeleteLabelValues(kind, name.Namespace, name.Name, before.(string))
	}
}

func (m *meters) fetched(err error) { m.fetches.WithLabelValues(strconv.FormatBool(err == nil)).Inc() }

// profiles leaves out the command line, which may hold the webhook's URL.
func profiles() map[string]http.Handler {
	return map[string]http.Handler{"/debug/pprof/": http.HandlerFunc(pprof.Index), "/debug/pprof/profile": http.HandlerFunc(pprof.Profile)}
}
