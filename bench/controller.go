package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/field"
	"landfall.dev/landfall/internal/kube"
)

// running is a controller, and a namespace whose default account may do anything in it.
type running struct {
	*bench
	pid            int
	space, metrics string
}

func (b *bench) startController() (running, func()) {
	b.measure("landfall install --crds-only")
	space := b.namespace()
	put(
		b.client,
		space,
		"apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {name: all}\nroleRef: {kind: ClusterRole, name: cluster-admin}\nsubjects: [{kind: ServiceAccount, name: default}]",
	)
	defer time.Sleep(2 * time.Second)
	return b.runController(space)
}

func (b *bench) runController(space string) (running, func()) {
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	check(free.Close())
	process := command("landfall controller --profiling --metrics-address " + free.Addr().String())
	check(process.Start())
	return running{b, process.Process.Pid, space, "http://" + free.Addr().String()}, func() { _, _ = process.Process.Signal(os.Interrupt), process.Wait() }
}

func releaseOf(name, text, more string) string {
	return fmt.Sprintf("---\napiVersion: landfall.dev/v1alpha1\nkind: Release\nmetadata: {name: %s}\nspec: {source: {inline: %q}, %s}\n", name, text, more)
}

func isReady(obj *unstructured.Unstructured) bool {
	ready := field.Of(obj).Condition("Ready")
	return ready.At("status").True() && ready.At("observedGeneration").Int() == obj.GetGeneration()
}

// add makes the Releases from one number up to another, and returns the time until all are Ready.
func (r running) add(from, to int) float64 {
	var text strings.Builder
	for i := from; i < to; i++ {
		text.WriteString(releaseOf(fmt.Sprint("app-", i), r.app(i, 1, "v1"), ""))
	}
	return timed(func() {
		put(r.client, r.space, text.String())
		until(r.client, "releases", r.space, to, isReady)
	})
}

func timed(do func()) float64 {
	began := time.Now()
	do()
	return time.Since(began).Seconds()
}

func theirs(requests [][]byte) [][]byte {
	return slices.DeleteFunc(requests, func(line []byte) bool { return bytes.Contains(line, []byte(`"userAgent":"`+ownAgent)) })
}

// burst compares 200 Releases with the floor. Each has a new sandbox with an idle controller, since a sandbox slows as it fills.
func (b *bench) burst() {
	heading("200 Releases at once", "Run | Floor, seconds | Until all are Ready | Times the floor | Requests for each | CPU seconds | Peak MB")
	anew := func(measure func(running)) {
		b.stop()
		b.cluster = startCluster()
		r, stop := b.startController()
		defer stop()
		measure(r)
	}
	for run := range b.runs {
		var floor float64
		anew(func(r running) { floor = b.measure("floor %s %s", b.write(b.apps(200, 1, "v1")).file, r.space).seconds })
		anew(func(r running) {
			requests := b.audit()
			seconds := r.add(0, 200)
			time.Sleep(3 * time.Second)
			fmt.Printf("| %d | %.1f | %.1f | %.2f | %.1f | %.1f | %.0f |\n", run+1, floor, seconds, seconds/floor,
				float64(len(theirs(requests())))/200, r.metric("process_cpu_seconds_total"), memoryOf(r.pid, "VmHWM"))
		})
	}
}

func (b *bench) controller() {
	heading("1,000 Releases", "Measure | Result")
	r, stop := b.startController()
	defer stop()
	fmt.Printf("| Until all are Ready | %.1f s |\n", r.add(0, 1000))
	time.Sleep(10 * time.Second)
	requests := b.audit()
	time.Sleep(15 * time.Second)
	fmt.Printf("| Peak memory with 1,000 | %.0f MB |\n| Requests in 15 s at rest | %d |\n", memoryOf(r.pid, "VmHWM"), len(theirs(requests())))
	r.reactions()
	r.page()
	stop()
	r, stop = b.runController(r.space)
	defer stop()
	r.breakPod("app-999")
	seconds := timed(func() {
		r.await("releases/app-999", func(obj field.Value) bool { return obj.At("status", "cause").Exists() })
	})
	time.Sleep(20 * time.Second)
	fmt.Printf("| After a restart, until a broken pod shows | %.1f s |\n| Peak memory after a restart | %.0f MB |\n", seconds, memoryOf(r.pid, "VmHWM"))
}

func (r running) await(ref string, met func(field.Value) bool) {
	kind, name, _ := strings.Cut(ref, "/")
	for !met(field.Of(must(r.client.Get(context.Background(), resourceOf(r.client, kind), r.space, name)))) {
		time.Sleep(5 * time.Millisecond)
	}
}

func (r running) reactions() {
	var edits, breaks []float64
	for i := range 3 * r.runs {
		name := fmt.Sprint("app-", i)
		put(r.client, r.space, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: "+name+"}\ndata: {LEVEL: edited}")
		edits = append(edits, timed(func() {
			r.await("cm/"+name, func(obj field.Value) bool { return obj.At("data", "LEVEL").Text() == "info" })
		}))
		r.breakPod(name)
		breaks = append(breaks, timed(func() {
			r.await("releases/"+name, func(obj field.Value) bool { return obj.At("status", "cause").Exists() })
		}))
	}
	chain := releaseOf("link-0", r.app(2000, 0, "v1"), "")
	for i := 1; i < 10; i++ {
		chain += releaseOf(fmt.Sprint("link-", i), r.app(2000+i, 0, "v1"), fmt.Sprintf("dependsOn: [{name: link-%d}]", i-1))
	}
	fmt.Printf(
		"| A hand edit is undone | %.0f ms |\n| A broken pod shows in status | %.0f ms |\n| A chain of ten dependent Releases, all told | %.2f s |\n",
		middle(edits)*1000,
		middle(breaks)*1000,
		timed(func() {
			put(r.client, r.space, chain)
			r.await("releases/link-9", func(obj field.Value) bool { return obj.At("status", "phase").Text() == "Healthy" })
		}),
	)
}

func (r running) metric(name string) (value float64) {
	response, err := http.Get(r.metrics + "/metrics")
	check(err)
	defer func() { _ = response.Body.Close() }()
	must(fmt.Sscan(string(regexp.MustCompile(`(?m)^` + name + ` (.*)`).FindSubmatch(must(io.ReadAll(response.Body)))[1]), &value))
	return value
}

// soakController upgrades, breaks, and deletes and remakes 300 Releases, two a second.
func (b *bench) soakController() {
	heading("Soak", "Minute | Changes | Resident MB | Heap goal MB | Goroutines")
	r, stop := b.startController()
	defer stop()
	r.add(0, 300)
	random, began := rand.New(rand.NewPCG(b.seed, 0)), time.Now()
	for changes, shown := 0, 0; shown <= 10; changes++ {
		if time.Since(began) >= time.Duration(shown)*b.soak/10 {
			shown++
			fmt.Printf(
				"| %.0f | %d | %.0f | %.0f | %.0f |\n",
				time.Since(began).Minutes(),
				changes,
				memoryOf(r.pid, "VmRSS"),
				r.metric("go_memstats_next_gc_bytes")/(1<<20),
				r.metric("go_goroutines"),
			)
		}
		i := random.IntN(300)
		name, tag := fmt.Sprint("app-", i), []string{"missing", "v1", "v2", "v3"}[random.IntN(4)]
		if random.IntN(8) == 0 {
			must(r.client.Do(context.Background(), kube.Request{Method: http.MethodDelete, Path: resourceOf(r.client, "releases").Path(r.space, name)}))
			r.await("releases/"+name, func(obj field.Value) bool { return !obj.Exists() })
		}
		put(r.client, r.space, releaseOf(name, r.app(i, 1, tag), ""))
		time.Sleep(time.Second / 2)
	}
}

func (r running) breakPod(name string) {
	pods, _, err := r.client.List(
		context.Background(),
		kube.Selection{Resource: resourceOf(r.client, "pods"), Namespace: r.space, Labels: "app=" + name},
		false,
	)
	check(err)
	put(r.client, r.space, "apiVersion: v1\nkind: Pod\nmetadata: {name: "+pods[0].GetName()+"}\nspec: {containers: [{name: app, image: missing}]}")
}
