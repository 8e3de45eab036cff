package source

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"oras.land/oras-go/v2/registry/remote/retry"

	"landfall.dev/landfall/internal/manifest"
)

// client retries 429s, 5xx and timeouts with backoff.
func (f Fetcher) client() *http.Client {
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		ForceAttemptHTTP2:     true,
		ResponseHeaderTimeout: time.Minute,
		IdleConnTimeout:       5 * time.Second,
	}
	if f.Guard != nil {
		// A proxy would reach whatever it is asked to.
		transport.Proxy, transport.DialContext = nil, f.Guard.DialContext
	}
	if roots, err := x509.SystemCertPool(); len(f.CA) > 0 && err == nil {
		roots.AppendCertsFromPEM(f.CA)
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return &http.Client{Transport: bounded{retry.NewTransport(transport)}, Timeout: 10 * time.Minute}
}

// bounded holds every response to MaxDownload, whichever library reads it.
type bounded struct{ http.RoundTripper }

func (b bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	} else if response.ContentLength > MaxDownload {
		_ = response.Body.Close()
		return nil, manifest.TooLarge("the size", MaxDownload)
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{manifest.Limit(response.Body, MaxDownload), response.Body}
	return response, nil
}

// download sends the credentials only if address is on the same server as origin.
func (f Fetcher) download(ctx context.Context, address, origin *url.URL) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, errors.New("not a valid URL")
	}
	if f.Password != "" && address.Host == origin.Host && address.Scheme == origin.Scheme {
		request.SetBasicAuth(f.Username, f.Password)
	}
	response, err := f.client().Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", address, response.Status)
	}
	return io.ReadAll(response.Body)
}
