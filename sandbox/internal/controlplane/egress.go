package controlplane

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"syscall"
)

// startEgress starts the proxy through which the API server reaches Services, pods and nodes.
// Their addresses are made up, and may belong to real machines on the user's network.
func (c *ControlPlane) startEgress() error {
	listener, err := c.Listen()
	if err != nil {
		return fmt.Errorf("start egress proxy: %w", err)
	}
	c.egressURL = "https://" + listener.Addr().String()
	c.stops = append(c.stops, func() { _ = listener.Close() })
	go func() { c.fail(http.Serve(listener, http.HandlerFunc(tunnel))) }()
	return nil
}

// tunnel answers an HTTP CONNECT request.
func tunnel(w http.ResponseWriter, r *http.Request) {
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	defer func() { _ = client.Close() }()
	server, err := dialLoopback(r.URL.Host)
	if err != nil {
		// The API server quotes the status line, so its error reads as on a real cluster.
		_, _ = fmt.Fprintf(client, "HTTP/1.1 503 %v\r\n\r\n", err)
		return
	}
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

func dialLoopback(address string) (net.Conn, error) {
	host, _, _ := net.SplitHostPort(address)
	if host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return nil, fmt.Errorf("dial tcp %s: connect: %w", address, syscall.ECONNREFUSED)
	}
	return net.Dial("tcp", address)
}
