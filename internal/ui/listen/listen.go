// Package listen opens the ports on which a rig is watched. Mining never waits for one, and never ends for lack of one.
package listen

import (
	"context"
	"net"
	"net/netip"
	"time"

	"adit/internal/report"
)

const (
	// A port that is taken is tried again for a while, since the miner before this one may still be ending.
	retryFor      = time.Minute
	retryInterval = time.Second
)

// Open listens on the address, or else on one of so many spare ports above it. If it cannot, it logs why and returns nil.
func Open(ctx context.Context, purpose string, address netip.AddrPort, spare int, log report.Log) *net.TCPListener {
	network := "tcp"
	if address.Addr().Is4() {
		network = "tcp4" // or 0.0.0.0 would accept IPv6 too
	}
	for waited := time.Duration(0); ; waited += retryInterval {
		listener, err := net.ListenTCP(network, net.TCPAddrFromAddrPort(address))
		for i := 1; err != nil && i <= spare; i++ {
			next := netip.AddrPortFrom(address.Addr(), address.Port()+uint16(i))
			listener, err = net.ListenTCP(network, net.TCPAddrFromAddrPort(next))
		}
		switch {
		case err == nil:
			return listener
		case waited >= retryFor:
			log.Errorf("Mining on with no %s: %v", purpose, err)
			return nil
		case waited == 0:
			log.Warnf("No %s yet, trying for a minute: %v", purpose, err)
		}
		select {
		case <-time.After(retryInterval):
		case <-ctx.Done():
			return nil
		}
	}
}
