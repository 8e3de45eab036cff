package controlplane

import (
	"fmt"
	"net/url"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	"go.etcd.io/etcd/server/v3/embed"
)

func (c *ControlPlane) startEtcd() error {
	address, err := freeAddress()
	if err != nil {
		return err
	}
	config := embed.NewConfig()
	config.Dir = c.dir.state("etcd")
	config.UnsafeNoFsync = true
	config.QuotaBackendBytes = 8 << 30
	config.LogLevel = "error"
	config.LogOutputs = []string{c.dir.log("etcd")}
	config.EnableGRPCGateway = false
	config.ListenPeerUrls = nil // a lone member has no peers
	config.ListenClientUrls = []url.URL{{Scheme: "https", Host: address}}
	config.AdvertiseClientUrls = config.ListenClientUrls
	// With a listener of its own for HTTP, etcd serves gRPC natively, which is much cheaper.
	config.ListenClientHttpUrls = []url.URL{{Scheme: "https", Host: "localhost:0"}}
	config.ClientTLSInfo = transport.TLSInfo{
		CertFile:       c.dir.state(certificateFile),
		KeyFile:        c.dir.state(keyFile),
		TrustedCAFile:  c.dir.state(certificateFile),
		ClientCertAuth: true,
	}
	etcd, err := embed.StartEtcd(config)
	if err != nil {
		return fmt.Errorf("start etcd: %w", err)
	}
	c.stops = append(c.stops, etcd.Close)
	c.etcdURL = "https://" + address
	return nil
}
