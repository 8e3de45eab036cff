package node

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"k8s.io/client-go/tools/cache"
)

func (k *Kubelet) logHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		text, err := k.log(cache.NewObjectName(r.PathValue("namespace"), r.PathValue("pod")), r.PathValue("container"), query.Get("previous") == "true")
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		lines := slices.Collect(strings.Lines(text))
		if tail, err := strconv.Atoi(query.Get("tailLines")); err == nil {
			lines = lines[max(len(lines)-tail, 0):]
		}
		_, _ = io.WriteString(w, strings.Join(lines, ""))
	})
	return mux
}

func (k *Kubelet) log(name cache.ObjectName, containerName string, previous bool) (string, error) {
	k.mutex.Lock()
	p := k.pods[name]
	k.mutex.Unlock()
	if p == nil {
		return "", fmt.Errorf("pod %q does not exist", name.Name)
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	at := slices.IndexFunc(p.containers, func(c *container) bool { return c.status.Name == containerName })
	switch {
	case at < 0 || p.containers[at].status.ContainerID == "":
		return "", fmt.Errorf("container %q in pod %q is waiting to start", containerName, name.Name)
	case !previous:
		return p.containers[at].log, nil
	case p.containers[at].status.LastTerminationState.Terminated == nil:
		return "", fmt.Errorf("previous terminated container %q in pod %q not found", containerName, name.Name)
	}
	return p.containers[at].previousLog, nil
}
