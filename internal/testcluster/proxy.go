package testcluster

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"

	"k8s.io/client-go/rest"
)

// Interceptor stands between a client and the API server, which is behind forward.
type Interceptor func(w http.ResponseWriter, r *http.Request, forward http.Handler)

// Proxy serves a cluster on loopback through an interceptor, over TLS and HTTP/2 as the real one does.
func Proxy(cluster *rest.Config, intercept Interceptor) (config *rest.Config, stop func(), err error) {
	target, err := url.Parse(cluster.Host)
	if err != nil {
		return nil, nil, err
	}
	forward, quiet := httputil.NewSingleHostReverseProxy(target), log.New(io.Discard, "", 0)
	forward.FlushInterval, forward.ErrorLog = -1, quiet
	if forward.Transport, err = rest.TransportFor(cluster); err != nil {
		return nil, nil, err
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Authorization")
		intercept(w, r, forward)
	}))
	server.EnableHTTP2, server.Config.ErrorLog = true, quiet
	server.StartTLS()
	stop = func() {
		_ = server.Config.Close()
		server.CloseClientConnections()
	}
	return &rest.Config{Host: server.URL, QPS: -1, TLSClientConfig: rest.TLSClientConfig{Insecure: true}}, stop, nil
}
