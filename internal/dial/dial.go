// Package dial reaches pools and nodes: directly or through a proxy, in plain text or over verified TLS. With a proxy
// no name but the proxy's own is resolved here, so Tor and I2P names work and none leaks.
package dial

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
)

// A Func opens a connection to host:port. The context bounds only the opening.
type Func func(ctx context.Context, address string) (net.Conn, error)

// A Dialer holds the user's proxy and certificates. The environment's proxy settings are not read.
type Dialer struct {
	proxy *proxy         // nil is none
	roots *x509.CertPool // nil is the system's
}

// New checks a proxy's URL and loads a PEM file of certificates to trust. Either may be empty.
func New(proxyURL, certFile string) (*Dialer, error) {
	var d Dialer
	var err error
	if proxyURL != "" {
		if d.proxy, err = parseProxy(proxyURL); err != nil {
			return nil, err
		}
	}
	if certFile != "" {
		certificates, err := os.ReadFile(certFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read the certificate file: %w", err)
		}
		if d.roots = x509.NewCertPool(); !d.roots.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("%s holds no PEM certificate", certFile)
		}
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

// TLS is the Func for TLS. The certificate must be valid for the address's host.
func (d *Dialer) TLS(ctx context.Context, address string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	conn, err := d.Plain(ctx, address)
	if err != nil {
		return nil, err
	}
	secure := tls.Client(conn, &tls.Config{ServerName: host, RootCAs: d.roots})
	if err := secure.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, Explain(fmt.Errorf("TLS handshake: %w", err))
	}
	return secure, nil
}

// Explain adds the remedy to an error of TLS.
func Explain(err error) error {
	switch {
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return fmt.Errorf("%w; to trust a private certificate, name its PEM file with --cert", err)
	case errors.As(err, new(tls.RecordHeaderError)):
		return fmt.Errorf("%w; this port seems not to use TLS", err)
	}
	return err
}

// Transport carries HTTP and HTTPS the same way. It keeps no idle connection, since on old nodes each one ties up one
// of a few threads.
func (d *Dialer) Transport() http.RoundTripper {
	t := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: d.roots}, DisableKeepAlives: true}
	if d.proxy != nil && d.proxy.Scheme == "http" {
		t.Proxy = http.ProxyURL(&d.proxy.URL) // many allow no CONNECT to a node's port
	} else {
		t.DialContext = func(ctx context.Context, _, address string) (net.Conn, error) { return d.Plain(ctx, address) }
	}
	return t
}
