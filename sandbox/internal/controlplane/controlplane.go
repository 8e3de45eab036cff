// Package controlplane runs etcd, the API server, the controller manager and the scheduler on
// loopback. etcd runs in this process. The others keep global state, so each runs in a child: this
// same program, which must pass the arguments after [ComponentCommand] to [RunComponent].
package controlplane

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

const anyLoopbackPort = "127.0.0.1:0"

// ControlPlane is a running control plane.
type ControlPlane struct {
	dir         *folder
	credentials *credentials
	address     string
	etcdURL     string
	egressURL   string
	apiServer   *process
	failures    chan error
	stops       []func()
}

// Start starts a control plane and returns once its API server is ready. Its files are in dir, or
// in a temporary folder if dir is empty.
func Start(ctx context.Context, dir string) (*ControlPlane, error) {
	c := &ControlPlane{failures: make(chan error, 1)}
	if err := c.start(ctx, dir); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func (c *ControlPlane) start(ctx context.Context, dir string) (err error) {
	if c.dir, err = openFolder(dir); err != nil {
		return err
	}
	c.stops = append(c.stops, c.dir.close)
	if c.credentials, err = newCredentials(); err != nil {
		return fmt.Errorf("make credentials: %w", err)
	}
	for _, step := range []func() error{c.startEgress, c.chooseAddress, c.writeConfiguration, c.startEtcd} {
		if err := step(); err != nil {
			return err
		}
	}
	if err := c.startAPIServer(ctx); err != nil {
		return err
	}
	if _, err := c.spawn(controllerManager, c.controllerManagerFlags()); err != nil {
		return err
	}
	_, err = c.spawn(scheduler, c.schedulerFlags())
	return err
}

func (c *ControlPlane) chooseAddress() (err error) {
	c.address, err = freeAddress()
	return err
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		return "", fmt.Errorf("find a free port: %w", err)
	}
	return listener.Addr().String(), listener.Close()
}

func (c *ControlPlane) startAPIServer(ctx context.Context) (err error) {
	if c.apiServer, err = c.spawn(apiServer, c.apiServerFlags()); err != nil {
		return err
	}
	client, err := kubernetes.NewForConfig(c.SystemConfig())
	if err != nil {
		return err
	}
	return c.Await(ctx, "the API server", func(ctx context.Context) bool {
		return client.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error() == nil
	})
}

// Await waits until ready is true. It gives up if a component dies.
func (c *ControlPlane) Await(ctx context.Context, what string, ready func(context.Context) bool) error {
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 3*time.Minute, true, func(ctx context.Context) (bool, error) {
		select {
		case err := <-c.failures:
			return false, err
		default:
			return ready(ctx), nil
		}
	})
	if err != nil {
		return fmt.Errorf("wait for %s: %w", what, err)
	}
	return nil
}

// RestartAPIServer kills the API server and returns once a new one is ready at the same address.
func (c *ControlPlane) RestartAPIServer(ctx context.Context) error {
	c.apiServer.kill()
	return c.startAPIServer(ctx)
}

// Failures delivers an error when a component dies.
func (c *ControlPlane) Failures() <-chan error { return c.failures }

// Stop ends every component and deletes the cluster's data.
func (c *ControlPlane) Stop() {
	for _, stop := range slices.Backward(c.stops) {
		stop()
	}
}

// Dir returns the folder that holds the kubeconfig and the logs.
func (c *ControlPlane) Dir() string { return c.dir.path }

// Kubeconfig returns the path of the kubeconfig whose user's requests are audited.
func (c *ControlPlane) Kubeconfig() string { return c.dir.file(kubeconfigFile) }

// SystemConfig returns a client configuration with all rights, no rate limit and no auditing.
func (c *ControlPlane) SystemConfig() *rest.Config {
	return &rest.Config{
		Host:            "https://" + c.address,
		BearerToken:     c.credentials.systemToken,
		TLSClientConfig: rest.TLSClientConfig{CAData: c.credentials.certificate},
		ContentConfig:   rest.ContentConfig{ContentType: "application/vnd.kubernetes.protobuf"},
		QPS:             -1,
	}
}

// Listen returns a TLS listener on loopback to which only the API server can connect.
func (c *ControlPlane) Listen() (net.Listener, error) {
	config, err := c.credentials.mutualTLS()
	if err != nil {
		return nil, err
	}
	return tls.Listen("tcp", anyLoopbackPort, config)
}

func (c *ControlPlane) fail(err error) {
	if errors.Is(err, net.ErrClosed) {
		return
	}
	select {
	case c.failures <- err:
	default: // the first failure is the cause
	}
}
