package kube

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// UnreachableError means that a request got no answer.
type UnreachableError struct {
	Server string
	Err    error
}

func (e *UnreachableError) Error() string {
	return fmt.Sprintf("cannot reach the cluster at %s: %v", e.Server, e.Err)
}

func (e *UnreachableError) Unwrap() error { return e.Err }

func (c *Client) unreachable(err error) error {
	if failed, is := errors.AsType[*url.Error](err); is {
		err = failed.Err
	}
	return &UnreachableError{Server: c.server.Host, Err: err}
}

func statusError(response *http.Response, retryAfter int) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	var status metav1.Status
	if json.Unmarshal(body, &status) != nil || status.Kind != "Status" {
		return apierrors.NewGenericServerResponse(response.StatusCode, response.Request.Method, schema.GroupResource{}, "",
			strings.TrimSpace(string(body[:min(len(body), 500)])), retryAfter, true)
	}
	if response.StatusCode == http.StatusUnauthorized {
		status.Message = "the cluster does not accept your credentials; they may have expired"
	}
	return &apierrors.StatusError{ErrStatus: status}
}

// Denied reports whether err is about who the user is or what they may do.
func Denied(err error) bool { return apierrors.IsUnauthorized(err) || LacksRight(err) }

// LacksRight reports whether err lasts until a role changes, which an expired token does not. An
// admission policy's refusal has the same code, and is about the object instead.
func LacksRight(err error) bool {
	return apierrors.IsForbidden(err) && (strings.Contains(err.Error(), `" cannot `) || strings.Contains(err.Error(), "attempting to grant RBAC permissions"))
}

// Unreachable reports whether err says that the cluster does not answer.
func Unreachable(err error) bool {
	_, is := errors.AsType[*UnreachableError](err)
	return is && !errors.Is(err, context.Canceled) || apierrors.IsServiceUnavailable(err)
}

// Transient reports whether the same request may succeed later.
func Transient(err error) bool {
	status, is := errors.AsType[*apierrors.StatusError](err)
	if !is {
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		return Unreachable(err) && !untrusted
	}
	switch status.ErrStatus.Code {
	case http.StatusInternalServerError:
		// The server answers 500 to some objects that can never be applied.
		for _, lasting := range []string{"failed to create typed", "too large", "larger than max", "failed to convert new object"} {
			if strings.Contains(status.Error(), lasting) {
				return false
			}
		}
		return true
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

// Passing reports whether err may go away with no change to what was asked: it is transient, or a token has expired.
func Passing(err error) bool { return Transient(err) || apierrors.IsUnauthorized(err) }
