package dialect

import (
	"fmt"
	"time"

	"adit/internal/pool/stratum"
)

// firstPatience is how long a pool may at first ignore a dialect. Each change doubles it, for the sake of slow links.
const firstPatience = 5 * time.Second

// ethash finds out which of Ethash's two dialects a pool speaks, and keeps to that.
type ethash struct {
	stratum  *ethStratum
	proxy    *ethProxy
	useProxy bool
	tried    bool // there has been a connection
	proven   bool // the pool understood the connection before the latest
	patience time.Duration
}

func newEthash() stratum.Dialect {
	return &ethash{stratum: newEthStratum(), proxy: new(ethProxy), patience: firstPatience}
}

// present is the dialect of the latest connection, and whether the pool has understood it there.
func (d *ethash) present() (_ stratum.Dialect, understood bool) {
	if d.useProxy {
		return d.proxy, d.proxy.understood
	}
	return d.stratum, d.stratum.subscribed
}

// mustChange lets a dialect that has worked before fail once, since the pool may be restarting.
func (d *ethash) mustChange() bool {
	_, understood := d.present()
	return d.tried && !understood && !d.proven
}

// Handshake picks the dialect. Retry cannot, since it is not called when failover cuts a connection short.
func (d *ethash) Handshake(s *stratum.Session) error {
	if d.mustChange() {
		d.useProxy, d.patience = !d.useProxy, min(2*d.patience, time.Minute)
	} else {
		_, d.proven = d.present()
	}
	if !d.proven {
		s.FirstReplyTimeout = d.patience
	}
	d.tried = true
	dialect, _ := d.present()
	return dialect.Handshake(s)
}

func (d *ethash) Handle(m stratum.Message) error {
	dialect, _ := d.present()
	return dialect.Handle(m)
}

// Frame needs no state: the requests of eth-proxy have their own type of parameters.
func (d *ethash) Frame(r stratum.Request) any { return d.proxy.Frame(r) }

func (d *ethash) Retry(ended error) error {
	if !d.mustChange() {
		dialect, _ := d.present()
		return dialect.Retry(ended)
	}
	if d.useProxy {
		return fmt.Errorf("%w; trying EthereumStratum/1.0.0 in place of eth-proxy", ended)
	}
	return fmt.Errorf("%w; trying eth-proxy in place of EthereumStratum/1.0.0", ended)
}
