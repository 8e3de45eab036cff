package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"

	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/manifest"
)

// cluster is a sandbox, which KUBECONFIG names while it runs.
type cluster struct {
	client     *kube.Client
	kubeconfig string
	stop       func()
	namespaces int
}

func startCluster() *cluster {
	process := exec.Command("bin/sandbox", "up", "--stop-on-eof")
	stdin, stdout := must(process.StdinPipe()), must(process.StdoutPipe())
	check(process.Start())
	c := &cluster{kubeconfig: strings.TrimSpace(must(bufio.NewReader(stdout).ReadString('\n'))), stop: func() { _, _ = stdin.Close(), process.Wait() }}
	check(os.Setenv("KUBECONFIG", c.kubeconfig))
	c.client = connect()
	return c
}

const ownAgent = "bench"

func connect() *kube.Client {
	config := must(clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG")))
	config.UserAgent = ownAgent
	return must(kube.New(config))
}

// audit returns a function that gives the requests that the server has seen since.
func (c *cluster) audit() func() [][]byte {
	log := must(os.Open(filepath.Join(filepath.Dir(c.kubeconfig), "audit.log")))
	must(log.Seek(0, io.SeekEnd))
	return func() [][]byte {
		defer func() { _ = log.Close() }()
		lines := bytes.Split(must(io.ReadAll(log)), []byte("\n"))
		return lines[:len(lines)-1]
	}
}

func (c *cluster) namespace() string {
	c.namespaces++
	name := fmt.Sprint("bench-", c.namespaces)
	put(c.client, name, "apiVersion: v1\nkind: Namespace\nmetadata: {name: "+name+"}\n")
	put(c.client, name, "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: default}\n")
	return name
}

func resourceOf(client *kube.Client, name string) kube.Resource {
	resource, found := must(client.API(context.Background())).Named(name)
	if !found {
		resource, _ = must(client.Rediscover(context.Background())).Named(name)
	}
	return resource
}

// put is a bare concurrent server-side apply. It returns the server's answers.
func put(client *kube.Client, namespace, text string) []*unstructured.Unstructured {
	docs := must(manifest.Parse("input", []byte(text)))
	answers := make([]*unstructured.Unstructured, len(docs))
	kube.Each(docs, func(i int, doc manifest.Document) {
		answers[i] = must(client.Send(context.Background(), kube.Request{
			Method: http.MethodPatch, Path: resourceOf(client, doc.Object.GetKind()).Path(namespace, doc.Object.GetName()),
			ContentType: "application/apply-patch+yaml", Query: url.Values{"fieldManager": {ownAgent}, "force": {"true"}, "fieldValidation": {"Ignore"}},
		}, doc.Object.Object))
	})
	return answers
}

// until watches one kind until so many of its objects meet a condition.
func until(client *kube.Client, kind, namespace string, count int, met func(*unstructured.Unstructured) bool) {
	ctx, done := context.WithCancel(context.Background())
	defer done()
	meeting := map[string]bool{}
	for count > 0 && ctx.Err() == nil {
		_ = client.Watch(
			ctx,
			kube.Selection{Resource: resourceOf(client, kind), Namespace: namespace},
			"",
			func(change string, obj *unstructured.Unstructured) {
				if change == kube.Opened || change == kube.Bookmark {
					return
				} else if delete(meeting, obj.GetName()); met(obj) {
					meeting[obj.GetName()] = true
				}
				if len(meeting) >= count {
					done()
				}
			},
		)
	}
}
