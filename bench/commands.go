package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/diagnose"
	"landfall.dev/landfall/internal/apply"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/manifest"
	"landfall.dev/landfall/internal/release"
	"landfall.dev/landfall/internal/render"
	"landfall.dev/landfall/internal/source"
	"landfall.dev/landfall/watch"
)

const versusColumns = "Work | " + sampleColumns + " | Peer | Its seconds | Its MB | Time / Landfall's"

func versus(work string, ours sample, peer string, theirs sample) {
	if peer == "" {
		fmt.Printf("| %s | %s | | | | |\n", work, ours)
	} else {
		fmt.Printf("| %s | %s | %s | %.3f | %.0f | %.2f |\n", work, ours, peer, theirs.seconds, theirs.megabytes, theirs.seconds/ours.seconds)
	}
}

// besideKubectl goes without the peer if it is not on PATH.
func (b *bench) besideKubectl(work, ours, theirs string) {
	if onPath("kubectl") {
		versus(work, b.repeat("%s", ours), "`"+strings.Split(theirs, " -n ")[0]+"`", b.repeat("%s", theirs))
	} else {
		versus(work, b.repeat("%s", ours), "", sample{})
	}
}

func (b *bench) commands() {
	heading("Commands", versusColumns)
	b.besideKubectl("`version`", "landfall version", "kubectl version --client")
	for _, count := range []int{1, 100} {
		b.releaseCommands(count)
	}
	namespace := b.namespace()
	for revision := range 50 {
		b.record(namespace, "app", strings.ReplaceAll(b.apps(10, 0, "v1"), "LEVEL: info", fmt.Sprint("LEVEL: l", revision)))
	}
	versus("`history`, 50 revisions", b.repeat("landfall history app -n %s", namespace), "Helm tuned", b.repeat("helm history app -n %s"+tuning, namespace))
	namespace = b.namespace()
	kube.Each(make([]int, 500), func(i, _ int) { b.record(namespace, fmt.Sprint("app-", i), b.app(i, 0, "v1")) })
	time.Sleep(3 * time.Second)
	versus("`list`, 500 releases", b.repeat("landfall list -n %s", namespace), "Helm tuned", b.repeat("helm list --max 0 -n %s"+tuning, namespace))
	b.offline()
}

// record makes a revision through the library.
func (b *bench) record(namespace, name, text string) {
	r := release.Release{
		Name:      name,
		Namespace: namespace,
		Client:    b.client,
		Watcher:   watch.On(b.client, watch.Options{}),
		Options:   release.Options{MaxHistory: -1},
	}
	must(r.Apply(context.Background(), func() (*render.Loaded, error) {
		return render.Load(context.Background(), render.Input{Content: source.Single("apps.yaml", []byte(text))})
	}))
}

func (b *bench) releaseCommands(count int) {
	first, second := b.write(b.apps(count, 1, "v1")), b.write(b.apps(count, 1, "v2"))
	size := fmt.Sprintf(", %d objects", 4*count)
	var rollbacks, deletes [2][]sample
	for run := range b.runs {
		for i, lines := range [][2]string{{"landfall rollback app", "landfall delete app"}, {"helm rollback app --wait" + tuning, "helm uninstall app" + tuning}} {
			namespace := b.namespace()
			settle(b.measure("landfall apply app %s -n %s", first.chart, namespace))
			if run == 0 && i == 0 {
				versus(
					"`plan`"+size,
					b.repeat("landfall plan app %s -n %s", second.chart, namespace),
					"Helm tuned, `--dry-run=server`",
					b.repeat("helm upgrade app %s -n %s --dry-run=server"+tuning, second.chart, namespace),
				)
				versus("`status`"+size, b.repeat("landfall status app -n %s", namespace), "Helm tuned", b.repeat("helm status app -n %s"+tuning, namespace))
				versus("`wait`"+size, b.repeat("landfall wait -f %s -n %s", first.file, namespace), "", sample{})
			}
			b.measure("landfall apply app %s -n %s", second.chart, namespace)
			rollbacks[i] = append(rollbacks[i], b.measure("%s -n %s", lines[0], namespace))
			deletes[i] = append(deletes[i], b.measure("%s -n %s", lines[1], namespace))
			settle(deletes[i][run])
		}
	}
	versus("`rollback`"+size, median(rollbacks[0]), "Helm tuned", median(rollbacks[1]))
	versus("`delete`"+size, median(deletes[0]), "Helm tuned", median(deletes[1]))
}

// offline copies a recording of a real Deployment, with its relatives, into many namespaces.
func (b *bench) offline() {
	recorded := must((manifest.Reader{Lenient: true}).Read("diagnose/testdata/recordings/healthy.json", nil))
	for _, count := range []int{len(recorded), 50_000} {
		var objects []*unstructured.Unstructured
		var items []any
		for i := range count {
			objects = append(objects, apply.With(recorded[i%len(recorded)].Object, fmt.Sprint("n", i/len(recorded)), "metadata", "namespace"))
			items = append(items, objects[i].Object)
		}
		name := filepath.Join(b.dir, "saved.json")
		check(
			os.WriteFile(
				name,
				must(json.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": items[:count/len(recorded)*len(recorded)]})),
				0o644,
			),
		)
		versus(fmt.Sprintf("`check`, %d objects", count), b.repeat("landfall check -f %s", name), "", sample{})
		began, snapshot := time.Now(), diagnose.NewSnapshot(objects)
		for _, obj := range objects {
			diagnose.Of(obj, snapshot, began)
		}
		fmt.Printf("| `diagnose.Of`, %d objects | %.3f | | | | | | | |\n", count, time.Since(began).Seconds())
	}
}

func (b *bench) scale() {
	heading("Scale", versusColumns)
	one := func(namespace func() string) sample {
		samples := make([]sample, 3*b.runs)
		for i := range samples {
			b.namespaces++
			samples[i] = b.measure("landfall apply app-%d %s -n %s", b.namespaces, b.write(b.app(10_000+b.namespaces, 1, "v1")).file, namespace())
		}
		return median(samples)
	}
	versus("1 app in an empty namespace", one(b.namespace), "", sample{})
	crowded := b.namespace()
	settle(b.measure("floor %s %s", b.write(b.apps(50, 100, "v1")).file, crowded))
	time.Sleep(5 * time.Second)
	versus("1 app beside 5,000 pods", one(func() string { return crowded }), "", sample{})
	b.besideKubectl("`status -A`, 5,000 pods", "landfall status -A", "kubectl get all -A -o json")
}

func (b *bench) growth() {
	heading("Growth", versusColumns)
	for _, count := range []int{250, 2500} {
		in, namespace := b.write(b.apps(count, 0, "v1")), b.namespace()
		versus(fmt.Sprintf("%d objects, install", 4*count), b.measure("landfall apply app %s -n %s", in.file, namespace), "", sample{})
		time.Sleep(2 * time.Second)
		versus(fmt.Sprintf("%d objects, nothing changed", 4*count), b.repeat("landfall apply app %s -n %s", in.file, namespace), "", sample{})
	}
}
