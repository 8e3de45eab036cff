// Package kube talks to the API server: requests with retries, discovery, and decoding.
package kube

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
)

const (
	// maxInFlight bounds concurrent requests, other than watches. The server's 429s do the rest.
	maxInFlight = 64
	// requestTimeout is a little over the server's own.
	requestTimeout = 70 * time.Second
)

// Client is a connection to one cluster as one user.
type Client struct {
	*connection
	http *http.Client
}

// connection is what a client shares with those that impersonate through it.
type connection struct {
	config *rest.Config
	server *url.URL
	slots  chan struct{}
	// skew is how far the server's clock is ahead, and reached is set once the server has answered.
	skew    atomic.Int64
	reached atomic.Bool
	// down is when the server was last seen not to be running.
	down    atomic.Pointer[time.Time]
	catalog catalog
}

// New returns a client. It makes no request.
func New(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	timeout := cmp.Or(config.Timeout, requestTimeout)
	config.UserAgent, config.QPS, config.Timeout = cmp.Or(config.UserAgent, "landfall"), -1, 0
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("read the cluster's address: %w", err)
	}
	// On this machine, compression costs more than it saves.
	config.DisableCompression = config.DisableCompression || server.Hostname() == "127.0.0.1" || server.Hostname() == "localhost"
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("set up the connection to the cluster: %w", err)
	}
	config.Timeout = timeout
	return &Client{connection: &connection{config: config, server: server, slots: make(chan struct{}, maxInFlight)}, http: client}, nil
}

// As returns a client that acts as another user.
func (c *Client) As(user string) *Client {
	impersonating := transport.NewImpersonatingRoundTripper(transport.ImpersonationConfig{UserName: user}, cmp.Or(c.http.Transport, http.DefaultTransport))
	return &Client{connection: c.connection, http: &http.Client{Transport: impersonating}}
}

// Now returns the time by the cluster's clock.
func (c *Client) Now() time.Time { return time.Now().Add(time.Duration(c.skew.Load())) }

// Request is one request to the API server.
type Request struct {
	// Method is GET if empty.
	Method, Path        string
	Query               url.Values
	Body                []byte
	ContentType, Accept string
	// Once turns off retries.
	Once bool
	// Warn, if set, is given the server's warnings.
	Warn func(string)
}

// Do sends a request, again after errors that may pass, and returns the response's body.
func (c *Client) Do(ctx context.Context, request Request) ([]byte, error) {
	var body []byte
	err := c.Read(ctx, request, func(reader io.Reader) (err error) {
		body, err = io.ReadAll(reader)
		return err
	})
	return body, err
}

// Read is Do for a body that is read as it arrives. Each attempt calls read anew.
func (c *Client) Read(ctx context.Context, request Request, read func(io.Reader) error) error {
	return c.retry(ctx, request.Once, func() error {
		select {
		case c.slots <- struct{}{}:
			defer func() { <-c.slots }()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
		defer cancel()
		return c.Stream(ctx, request, read)
	})
}

// Stream sends a request once, with no bound on its time.
func (c *Client) Stream(ctx context.Context, request Request, read func(io.Reader) error) error {
	target := *c.server
	target.Path, target.RawQuery = strings.TrimSuffix(target.Path, "/")+request.Path, request.Query.Encode()
	outgoing, err := http.NewRequestWithContext(ctx, cmp.Or(request.Method, http.MethodGet), target.String(), bytes.NewReader(request.Body))
	if err != nil {
		return err
	}
	outgoing.Header.Set("Accept", cmp.Or(request.Accept, "application/json"))
	if request.Body != nil {
		outgoing.Header.Set("Content-Type", cmp.Or(request.ContentType, "application/json"))
	}
	sent := time.Now()
	response, err := c.http.Do(outgoing)
	if err != nil {
		return c.allowForRestart(c.unreachable(err))
	}
	defer func() { _ = response.Body.Close() }()
	c.reached.Store(true)
	c.setClock(response.Header.Get("Date"), sent)
	if request.Warn != nil {
		warnings, _ := utilnet.ParseWarningHeaders(response.Header["Warning"])
		for _, warning := range warnings {
			request.Warn(warning.Text)
		}
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		delay, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return c.allowForRestart(statusError(response, delay))
	}
	return read(connectionReader{response.Body, c})
}

// setClock follows the server's clock once ours is off by more than a header can resolve.
func (c *Client) setClock(header string, sent time.Time) {
	served, err := http.ParseTime(header)
	if err != nil || time.Since(sent) > time.Second {
		return
	}
	if off := served.Add(time.Second / 2).Sub(c.Now()); off.Abs() > 2*time.Second {
		// Taking the start of the second errs towards counting an attempt as ours.
		c.skew.Store(int64(time.Until(served)))
	}
}

// connectionReader marks a body that breaks off as a fault of the connection.
type connectionReader struct {
	body   io.Reader
	client *Client
}

func (r connectionReader) Read(buffer []byte) (int, error) {
	count, err := r.body.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		err = r.client.unreachable(err)
	}
	return count, err
}
