// Package dial reaches pools and nodes: directly or through a proxy, in plain text or over verified TLS. With a proxy
// no name but the proxy's own is resolved here, so Tor and I2P names work and none leaks.
package dial

import (
	"context"
	"net"
	"net/http"
	"time"
)

// A Func opens a connection to host:port. The context bounds only the opening.
type Func func(ctx context.Context, address string) (net.Conn, error)

// A Dialer holds the user's proxy and certificates. The environment's proxy settings are not read.
type Dialer struct {
	proxy *proxy // nil is none
	trust *trust // nil is the system's
}

// New checks a proxy's URL and loads a PEM file of certificates to trust. Either may be empty.
func New(proxyURL, certFile string) (*Dialer, error) {
	var d Dialer
	var err error
	if proxyURL != "" {
		d.proxy, err = parseProxy(proxyURL)
	}
	if err == nil && certFile != "" {
		d.trust, err = loadTrust(certFile)
	}
	if err != nil {
		return nil, err
	}
	return &d, nil
}

func direct(ctx context.Context, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

// Plain is the Func for TCP.
func (d *Dialer) Plain(ctx context.Context, address string) (net.Conn, error) {
	if d.proxy == nil {
		return direct(ctx, address)
	}
	return d.proxy.dial(ctx, address)
}

// Transport carries HTTP and HTTPS the same way. It keeps no idle connection, since on old nodes each one ties up one
// of a few threads.
func (d *Dialer) Transport() http.RoundTripper {
	t := &http.Transport{DialContext: bounded(d.Plain), DialTLSContext: bounded(d.TLS), DisableKeepAlives: true}
	if d.proxy == nil || d.proxy.Scheme != "http" {
		return t
	}
	return forwarder{d.proxy, t, &http.Transport{Proxy: http.ProxyURL(&d.proxy.URL), DisableKeepAlives: true}}
}

// bounded gives a dial a limit of its own, since a Transport lets it outlive the request.
func bounded(dial Func) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, _, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		return dial(ctx, address)
	}
}
