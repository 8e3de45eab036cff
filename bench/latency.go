package main

import (
	"bufio"
	"cmp"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"landfall.dev/landfall/internal/field"
)

const roundTrip = 50 * time.Millisecond

// distant returns a kubeconfig whose packets take half a round trip each way.
func (b *bench) distant() string {
	text := string(must(os.ReadFile(b.kubeconfig)))
	server, listener := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(text), must(net.Listen("tcp", "127.0.0.1:0"))
	go func() {
		for {
			near := must(listener.Accept())
			go func() {
				time.Sleep(roundTrip) // the handshake of TCP
				far := must(net.Dial("tcp", server))
				go relay(near, far)
				relay(far, near)
			}()
		}
	}()
	name := filepath.Join(b.dir, "distant")
	check(os.WriteFile(name, []byte(strings.ReplaceAll(text, server, listener.Addr().String())), 0o600))
	return name
}

func relay(from, to net.Conn) {
	type packet struct {
		data []byte
		due  time.Time
	}
	flight := make(chan packet, 4096)
	go func() {
		for p := range flight {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data)
		}
		_ = to.Close()
	}()
	defer close(flight)
	for {
		data := make([]byte, 32<<10)
		count, err := from.Read(data)
		if flight <- (packet{data[:count], time.Now().Add(roundTrip / 2)}); err != nil {
			return
		}
	}
}

func (b *bench) latency() {
	heading("A one-app upgrade with 50 ms added to each round trip", "Tool | Seconds | Without the delay | Round trips in series | Time / Landfall's")
	distant, ours := b.distant(), 0.0
	for _, t := range []tool{tools()[0], tools()[2], tools()[3]} {
		namespace := b.namespace()
		var times [2][]float64
		for run := range 2*3*b.runs + 1 {
			in := b.write(b.apps(1, 1, fmt.Sprint("v", run)))
			if taken := b.measure(t.line+" --kubeconfig "+[]string{distant, b.kubeconfig}[run%2], in.file, in.chart, namespace); run > 0 {
				times[run%2] = append(times[run%2], taken.seconds)
			}
		}
		far, near := middle(times[0]), middle(times[1])
		ours = cmp.Or(ours, far)
		fmt.Printf("| %s | %.3f | %.3f | %.0f | %.2f |\n", t.name, far, near, (far-near)/roundTrip.Seconds(), far/ours)
	}
	heading("Reaction", "From | To | Milliseconds")
	ready := func(pod *unstructured.Unstructured) bool {
		return field.Of(pod).Condition("Ready").At("status").True()
	}
	failing := func(pod *unstructured.Unstructured) bool {
		return strings.Contains(fmt.Sprint(pod.Object["status"]), "not found")
	}
	slow := strings.Replace(b.apps(1, 1, "v1"), "metadata: {labels:", "metadata: {annotations: {sandbox.landfall.dev/app: '{readyAfter: 1s}'}, labels:", 1)
	fmt.Printf("| the last pod is Ready | exit | %.0f |\n", b.reaction(slow, ready, "\x00"))
	fmt.Printf("| a pod reports a failed pull | the cause is printed | %.0f |\n", b.reaction(b.apps(1, 1, "missing"), failing, "not found"))
}

// reaction is the time from our own watch seeing something to Landfall printing some words, or else exiting.
func (b *bench) reaction(text string, evidence func(*unstructured.Unstructured) bool, words string) float64 {
	var delays []float64
	for range 3 * b.runs {
		namespace, seen := b.namespace(), make(chan time.Time, 1)
		go func() { until(b.client, "pods", namespace, 1, evidence); seen <- time.Now() }()
		process := command("landfall apply app " + b.write(text).file + " -n " + namespace)
		lines := bufio.NewScanner(must(process.StdoutPipe()))
		check(process.Start())
		var reacted time.Time
		for lines.Scan() {
			if strings.Contains(lines.Text(), words) {
				reacted = cmp.Or(reacted, time.Now())
			}
		}
		_ = process.Wait() // one of the two deploys is meant to fail
		delays = append(delays, cmp.Or(reacted, time.Now()).Sub(<-seen).Seconds()*1000)
	}
	return middle(delays)
}
