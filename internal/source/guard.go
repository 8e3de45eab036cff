package source

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"
)

// Guard keeps a tenant's URLs away from the machine that fetches them and from cloud metadata services.
type Guard struct {
	// Allowed ranges are reached although they would be refused.
	Allowed []netip.Prefix
	// Lookup and Dial, if set, replace the system's.
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
}

// metadata services that are not link-local, and the range that stands for this host.
var refusedRanges = []netip.Prefix{
	netip.MustParsePrefix("fd00:ec2::/32"), netip.MustParsePrefix("fd20:ce::254/128"), netip.MustParsePrefix("100.100.100.200/32"),
	netip.MustParsePrefix("168.63.129.16/32"), netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("64:ff9b::a9fe:0/112"), netip.MustParsePrefix("64:ff9b::7f00:0/104"),
}

func (g *Guard) refuses(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	holds := func(p netip.Prefix) bool { return p.Contains(address) }
	return (!address.IsGlobalUnicast() || slices.ContainsFunc(refusedRanges, holds)) && !slices.ContainsFunc(g.Allowed, holds)
}

// resolve returns a host's addresses, unless one of them is refused.
func (g *Guard) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	lookup := g.Lookup
	if lookup == nil {
		lookup = net.DefaultResolver.LookupNetIP
	}
	addresses, err := lookup(ctx, "ip", host)
	if at := slices.IndexFunc(addresses, g.refuses); at >= 0 {
		return nil, fmt.Errorf("%s is a loopback, link-local or metadata address; the operator can allow it with --allow-source-cidr", addresses[at].Unmap())
	} else if err == nil && len(addresses) == 0 {
		err = fmt.Errorf("%s has no address", host)
	}
	return addresses, err
}

// DialContext connects to the very addresses that it checked, so a name cannot change in between.
func (g *Guard) DialContext(ctx context.Context, network, address string) (connection net.Conn, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	dial := g.Dial
	if dial == nil {
		dial = (&net.Dialer{Timeout: 10 * time.Second}).DialContext
	}
	addresses, err := g.resolve(ctx, host)
	for _, checked := range addresses {
		if connection, err = dial(ctx, network, net.JoinHostPort(checked.Unmap().String(), port)); err == nil {
			break
		}
	}
	return connection, err
}
