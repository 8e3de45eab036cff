package testcluster

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
)

// Through returns the shared cluster as seen through an interceptor, for as long as the test lasts.
func Through(t testing.TB, intercept Interceptor) *rest.Config {
	t.Helper()
	config, stop, err := Proxy(Config(t), intercept)
	must(t, "start proxy", err)
	t.Cleanup(stop)
	return config
}

// Refuse answers as the API server does.
func Refuse(w http.ResponseWriter, code int, reason string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_, _ = fmt.Fprintf(w, `{"kind":"Status","apiVersion":"v1","status":"Failure","reason":%q,"message":%q,"code":%d}`, reason, "injected "+reason, code)
}

// Faults spoils one request in every so many: it drops it, loses its reply, answers
// 429, 500 or 401, or for a watch answers 410, stalls it or cuts it short.
func Faults(seed uint64, oneIn int) Interceptor {
	random, mutex := rand.New(rand.NewPCG(seed, 1)), sync.Mutex{}
	return func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		mutex.Lock()
		fault := random.IntN(6 * oneIn)
		mutex.Unlock()
		switch watching := r.URL.Query().Has("watch"); {
		case fault == 0:
			panic(http.ErrAbortHandler)
		case fault == 1 && watching:
			Refuse(w, http.StatusGone, "Expired")
		case fault == 1:
			forward.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		case fault == 2:
			Refuse(w, http.StatusTooManyRequests, "TooManyRequests")
		case fault == 3:
			Refuse(w, http.StatusInternalServerError, "InternalError")
		case fault == 4:
			Refuse(w, http.StatusUnauthorized, "Unauthorized")
		case fault == 5 && watching:
			_ = http.NewResponseController(w).Flush()
			time.Sleep(300 * time.Millisecond)
		default:
			forward.ServeHTTP(w, r)
		}
	}
}

// KillAt lets so many writes reach the server, and after the last of them neither
// its reply nor anything else, which to the cluster is a killed process.
func KillAt(writes int, killed func(), inner Interceptor) Interceptor {
	var count atomic.Int64
	return func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		number := count.Load() + 1
		if r.Method != http.MethodGet {
			number = count.Add(1)
		}
		switch {
		case number == int64(writes) && r.Method != http.MethodGet:
			forward.ServeHTTP(httptest.NewRecorder(), r)
			killed()
			fallthrough
		case number > int64(writes):
			Refuse(w, http.StatusTeapot, "Killed")
		case inner != nil:
			inner(w, r, forward)
		default:
			forward.ServeHTTP(w, r)
		}
	}
}
