package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// app returns a Deployment with a readiness probe, a Service, a ConfigMap and a Secret.
func (b *bench) app(number, replicas int, tag string) string {
	random := rand.New(rand.NewPCG(b.seed, uint64(number)))
	return fmt.Sprintf(`---
apiVersion: v1
kind: ConfigMap
metadata: {name: app-%[1]d}
data: {LEVEL: info, SALT: "%[4]x"}
---
apiVersion: v1
kind: Secret
metadata: {name: app-%[1]d}
data: {TOKEN: "%016[5]x"}
---
apiVersion: v1
kind: Service
metadata: {name: app-%[1]d}
spec:
  selector: {app: app-%[1]d}
  ports: [{port: %[6]d}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app-%[1]d}
spec:
  replicas: %[2]d
  selector: {matchLabels: {app: app-%[1]d}}
  template:
    metadata: {labels: {app: app-%[1]d}}
    spec:
      containers:
      - name: app
        image: registry.example/app:%[3]s
        envFrom: [{configMapRef: {name: app-%[1]d}}, {secretRef: {name: app-%[1]d}}]
        readinessProbe: {tcpSocket: {port: %[6]d}}
`, number, replicas, tag, random.Uint64(), random.Uint64(), 1024+random.IntN(9000))
}

// apps gives the first app the tag, and the others "v1".
func (b *bench) apps(count, replicas int, tag string) string {
	var text strings.Builder
	for number := range count {
		text.WriteString(b.app(number, replicas, tag))
		tag = "v1"
	}
	return text.String()
}

// input is one manifest, both as a file and as a chart.
type input struct{ file, chart string }

func (b *bench) write(text string) input {
	chart := must(os.MkdirTemp(b.dir, "chart"))
	in := input{filepath.Join(chart, "templates", "apps.yaml"), chart}
	check(os.Mkdir(filepath.Dir(in.file), 0o755))
	check(os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("apiVersion: v2\nname: apps\nversion: 1.0.0\n"), 0o644))
	check(os.WriteFile(in.file, []byte(text), 0o644))
	return in
}
