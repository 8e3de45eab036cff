package kube

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// retryFor bounds the attempts at one request. It outlasts a restart of the API server.
const retryFor = 45 * time.Second

// startingTime is how long a server that is back may take to read its roles.
const startingTime = 15 * time.Second

// allowForRestart makes a refusal a passing error if the server has just been down: it refuses everything until it has read its roles.
func (c *Client) allowForRestart(err error) error {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	failed, _ := errors.AsType[*net.OpError](err)
	// What stands in front of the server has no status of its own to give.
	if failed != nil && failed.Op == "dial" || answered && status.ErrStatus.Code >= http.StatusBadGateway && apierrors.IsUnexpectedServerError(err) {
		c.down.Store(new(time.Now()))
	} else if down := c.down.Load(); down != nil && time.Since(*down) < startingTime && LacksRight(err) {
		return c.unreachable(fmt.Errorf("it has only just started, and says: %s", status.ErrStatus.Message))
	}
	return err
}

// doubtful is the error of a request that the server may have carried out all the same, as when an earlier reply was lost.
type doubtful struct{ error }

func (d doubtful) Unwrap() error { return d.error }

// Rejected reports whether err proves that a request changed nothing.
func Rejected(err error) bool {
	_, answered := errors.AsType[*apierrors.StatusError](err)
	_, doubted := errors.AsType[doubtful](err)
	return answered && !doubted
}

// retry does not insist on a server that has never answered, since then the address is probably wrong.
func (c *Client) retry(ctx context.Context, once bool, attempt func() error) error {
	start := time.Now()
	doubted, expiries := false, 0
	for try := 0; ; try++ {
		err := attempt()
		if doubted = doubted || Transient(err); doubted && err != nil {
			err = doubtful{err}
		}
		again := Transient(err) && (c.reached.Load() || try < 2 && time.Since(start) < time.Second)
		if apierrors.IsUnauthorized(err) {
			// A credential plugin renews its token after a 401.
			expiries++
			again = expiries <= 3
		}
		if err == nil || once || !again || time.Since(start) > retryFor {
			return err
		}
		delay := Backoff(try)
		if seconds, asked := apierrors.SuggestsClientDelay(err); asked {
			delay = max(delay, time.Duration(seconds)*time.Second)
		}
		if !Sleep(ctx, delay) {
			return err
		}
	}
}

// Backoff returns the delay after a number of failed attempts: from 50 ms up to 3 s, with jitter.
func Backoff(failures int) time.Duration {
	delay := 50 * time.Millisecond << min(failures, 6)
	return delay/2 + rand.N(delay/2)
}

// Sleep waits, and reports false if ctx ends first.
func Sleep(ctx context.Context, delay time.Duration) bool {
	select {
	case <-time.After(delay):
		return true
	case <-ctx.Done():
		return false
	}
}
