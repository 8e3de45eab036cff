// Bench runs Landfall beside its peers on a sandbox, and prints the figures as Markdown.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"time"
)

// bench is one run of the benchmark.
type bench struct {
	*cluster
	dir            string
	runs, slowRuns int
	seed           uint64
	prometheus     string
	soak           time.Duration
	// bars are the times that the chart shows.
	bars []bar
}

func main() {
	log.SetFlags(0)
	if len(os.Args) == 4 && os.Args[1] == "floor" {
		floor(os.Args[2], os.Args[3])
		return
	}
	b := &bench{}
	only := flag.String("only", "deploy|latency|commands|scale|growth|burst|controller", "the parts to run, as a pattern; soak is a further one")
	chart := flag.String("chart", "", "write a chart of the deploy times to this SVG file")
	flag.IntVar(&b.runs, "runs", 3, "runs of each measurement, whose median counts")
	flag.IntVar(&b.slowRuns, "slow-runs", 1, "runs of untuned Helm on large releases, which takes minutes")
	flag.Uint64Var(&b.seed, "seed", 1, "the seed of the generated inputs")
	flag.StringVar(&b.prometheus, "prometheus", "", "a folder with the kube-prometheus-stack chart and its dependencies")
	flag.DurationVar(&b.soak, "soak", 20*time.Minute, "the length of the soak")
	flag.Parse()
	b.dir = must(os.MkdirTemp("", "landfall-bench"))
	defer func() { _ = os.RemoveAll(b.dir) }()
	for _, part := range []struct {
		name string
		run  func()
	}{{"deploy", b.deploys}, {"latency", b.latency}, {"commands", b.commands}, {"scale", b.scale}, {"growth", b.growth}, {"burst", b.burst}, {"controller", b.controller}, {"soak", b.soakController}} {
		if regexp.MustCompile(*only).MatchString(part.name) {
			func() {
				b.cluster = startCluster()
				defer func() { b.stop() }()
				part.run()
			}()
		}
	}
	if *chart != "" {
		check(os.WriteFile(*chart, []byte(drawChart(b.bars)), 0o644))
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func heading(title, columns string) {
	fmt.Printf("\n### %s\n\n| %s |\n|%s\n", title, columns, regexp.MustCompile(`[^|]+`).ReplaceAllString(columns+"|", "---"))
}
