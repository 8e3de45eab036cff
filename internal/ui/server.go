// Package ui serves a live, read-only page of releases.
package ui

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"landfall.dev/landfall/health"
	"landfall.dev/landfall/internal/kube"
	"landfall.dev/landfall/internal/release"
)

//go:embed page
var assets embed.FS

// pushPause gathers the changes of a busy cluster into few messages.
const pushPause = 150 * time.Millisecond

// Options say what the page shows.
type Options struct {
	Client *kube.Client
	// Namespace is shown alone if Only is set, or if the user may not read all of them.
	Namespace string
	Only      bool
	Rules     *health.Rules
}

// Serve serves the page until ctx ends. Ready is given its address, whose path is the token.
func Serve(ctx context.Context, listener net.Listener, options Options, ready func(address string)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer func() { _ = listener.Close() }()
	board, err := openBoard(ctx, options)
	if err != nil {
		return err
	}
	page, _ := fs.Sub(assets, "page") // the name is a constant
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(page))
	routes.HandleFunc("GET /api/rows", board.stream)
	routes.Handle("GET /api/releases/{namespace}/{name}", answer(board.detail))
	routes.Handle("GET /api/releases/{namespace}/{name}/diff", answer(board.diff))
	token := rand.Text()
	server := &http.Server{Handler: guarded(token, routes), ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	ready(fmt.Sprintf("http://%s/%s/", listener.Addr(), token))
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// guarded keeps the token in the path, since a cookie would also go to every other port of this machine.
func guarded(token string, inner http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		host, _, _ := net.SplitHostPort(r.Host)
		given, _, inside := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		case !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host):
			http.Error(w, "This page answers only at 127.0.0.1 or localhost.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1:
			http.Error(w, "Open the address that landfall ui printed.", http.StatusUnauthorized)
		case !inside:
			http.Redirect(w, r, "/"+token+"/", http.StatusFound)
		default:
			http.StripPrefix("/"+token, inner).ServeHTTP(w, r)
		}
	})
}

func answer(read func(*http.Request, id) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		value, err := read(r, id{r.PathValue("namespace"), r.PathValue("name")})
		if _, invalid := errors.AsType[release.InputError](err); invalid {
			http.Error(w, err.Error(), http.StatusNotFound)
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
		} else {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(value) // the page has gone
		}
	})
}

// stream sends all rows, and then those that change.
func (b *board) stream(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	for sent := map[id]int64{}; ; {
		message, changed := b.news(sent)
		text, _ := json.Marshal(message) // it is plain data
		_, err := fmt.Fprintf(w, "retry: 1000\ndata: %s\n\n", text)
		if err != nil || http.NewResponseController(w).Flush() != nil || !kube.Sleep(r.Context(), pushPause) {
			return
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}

func (b *board) diff(r *http.Request, which id) (any, error) {
	if _, err := b.find(which); err != nil {
		return nil, err
	}
	from, _ := strconv.Atoi(r.FormValue("from")) // there is no revision 0
	to, _ := strconv.Atoi(r.FormValue("to"))
	return b.release(which).Compare(r.Context(), from, to)
}
