package testcluster

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// Request is one request as the API server saw it.
type Request struct {
	Verb             string
	RequestURI       string
	UserAgent        string
	ImpersonatedUser struct{ Username string }
	ObjectRef        struct{ Resource, Subresource, Namespace, Name string }
}

// AuditLog returns the path of the file that has one line for each request by the kubeconfig's user.
func (c Cluster) AuditLog() string { return filepath.Join(filepath.Dir(c.kubeconfig), "audit.log") }

// Requests returns every request that the kubeconfig's user has made so far, impersonated or not.
// On a shared cluster, tell a test's own by their user agent or user.
func (c Cluster) Requests(t testing.TB) []Request {
	t.Helper()
	log, err := os.ReadFile(c.AuditLog())
	must(t, "read audit log", err)
	var requests []Request
	for line := range bytes.Lines(log) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break // still being written
		}
		var request Request
		must(t, "decode audit log", json.Unmarshal(line, &request))
		requests = append(requests, request)
	}
	return requests
}
