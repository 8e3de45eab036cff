package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"landfall.dev/landfall/internal/kube"
)

const (
	helmDeploy = "helm upgrade --install app %[2]s -n %[3]s --wait"
	tuning     = " --qps 2000 --burst-limit 4000"
)

// tool is a command line that takes a file, a chart and a namespace.
type tool struct{ name, line string }

func tools() []tool {
	all := []tool{{"Landfall", "landfall apply app %[2]s -n %[3]s"}, {"floor", "floor %[1]s %[3]s"}, {"Helm tuned", helmDeploy + tuning}, {"Helm", helmDeploy}}
	if onPath("kubectl") {
		all = append(all, tool{"kubectl, not waiting", "kubectl apply --server-side -f %[1]s -n %[3]s"})
	}
	if onPath("kapp") {
		all = append(all, tool{"kapp", "kapp deploy -y -a app -f %[1]s -n %[3]s"})
	}
	return all
}

// step is one deploy in a series to the same namespace.
type step struct {
	name string
	input
}

func (b *bench) deploys() {
	heading("Deploys", "Work | Tool | "+sampleColumns+" | Time / Landfall's")
	hundred, idle := b.write(b.apps(100, 1, "v1")), b.write(b.apps(250, 0, "v1"))
	b.series(b.runs*3, b.runs*3, step{"1 app, install", b.write(b.apps(1, 1, "v1"))})
	b.series(
		b.runs,
		b.slowRuns,
		step{"100 apps, install", hundred},
		step{"100 apps, nothing changed", hundred},
		step{"100 apps, one image changed", b.write(b.apps(100, 1, "v2"))},
	)
	b.series(b.runs, 0, step{"250 apps at zero replicas, install", idle}, step{"250 apps, nothing changed", idle})
	if b.prometheus != "" {
		b.prometheusStack()
	}
}

func (b *bench) series(runs, untunedRuns int, steps ...step) {
	samples := map[[2]string][]sample{}
	for run := range runs {
		for _, t := range tools() {
			if run >= untunedRuns && t.name == "Helm" {
				continue
			}
			namespace := b.namespace()
			for _, s := range steps {
				taken := b.measure(t.line, s.file, s.chart, namespace)
				samples[[2]string{s.name, t.name}] = append(samples[[2]string{s.name, t.name}], taken)
				settle(taken)
			}
		}
	}
	for _, s := range steps {
		b.compare(s.name, samples)
	}
}

func (b *bench) compare(work string, samples map[[2]string][]sample) {
	shown := work
	for _, t := range tools() {
		if taken := samples[[2]string{work, t.name}]; len(taken) > 0 {
			fmt.Printf("| %s | %s | %s | %.2f |\n", shown, t.name, median(taken), median(taken).seconds/median(samples[[2]string{work, "Landfall"}]).seconds)
			b.bars, shown = append(b.bars, bar{work, t.name, median(taken).seconds}), ""
		}
	}
}

// prometheusStack switches off what needs an operator, a webhook's server or another repository.
func (b *bench) prometheusStack() {
	const values = " --set grafana.enabled=false,prometheusOperator.admissionWebhooks.enabled=false,prometheusOperator.tls.enabled=false,alertmanager.enabled=false,prometheus.enabled=false"
	works := []string{"kube-prometheus-stack, install", "kube-prometheus-stack, nothing changed", "kube-prometheus-stack, one value changed"}
	samples := map[[2]string][]sample{}
	for range b.runs {
		for _, t := range []tool{tools()[0], tools()[2]} {
			namespace := b.namespace()
			for i, more := range []string{"", "", ",prometheusOperator.logLevel=debug"} {
				taken := b.measure(t.line+values+more, "", b.prometheus, namespace)
				samples[[2]string{works[i], t.name}] = append(samples[[2]string{works[i], t.name}], taken)
				settle(taken)
			}
			b.measure("landfall delete app --wait -n %s", namespace)
			b.deleteDefinitions()
		}
	}
	for _, work := range works {
		b.compare(work, samples)
	}
}

func (b *bench) deleteDefinitions() {
	crds := resourceOf(b.client, "crd")
	must(b.client.Do(context.Background(), kube.Request{Method: http.MethodDelete, Path: crds.Path("", "")}))
	for left := true; left; time.Sleep(time.Second) {
		left = strings.Contains(string(must(b.client.Do(context.Background(), kube.Request{Path: crds.Path("", "")}))), `"spec"`)
	}
}
