package dial

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	xproxy "golang.org/x/net/proxy"

	"adit/internal/pool/secret"
)

type proxy struct {
	url.URL
}

// parseProxy reads a URL as curl does, with a percent-encoded login. Its errors quote nothing, for the password's sake.
func parseProxy(text string) (*proxy, error) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Hostname() == "" || u.Port() == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@"):
		return nil, errors.New("the proxy must be [SCHEME://][USER:PASS@]HOST:PORT, with special characters of the login percent-encoded")
	case !slices.Contains([]string{"http", "socks4", "socks4a", "socks5", "socks5h"}, u.Scheme):
		return nil, errors.New("the proxy's scheme must be http, socks4, socks4a, socks5 or socks5h")
	}
	return &proxy{*u}, nil
}

func (p *proxy) dial(ctx context.Context, address string) (conn net.Conn, err error) {
	switch p.Scheme {
	case "http":
		conn, err = p.tunnel(ctx, address, p.askHTTP)
	case "socks4", "socks4a":
		conn, err = p.tunnel(ctx, address, p.askSOCKS4)
	default:
		conn, err = p.dialSOCKS5(ctx, address)
	}
	if err != nil {
		return nil, fmt.Errorf("proxy %s: %w", p.Host, p.secrets().Hide(err))
	}
	return conn, nil
}

func (p *proxy) secrets() secret.Secrets { return secret.OfURL(&p.URL) }

// A forwarder has an HTTP proxy forward plain requests, since many allow no CONNECT to a node's port.
type forwarder struct {
	proxy               *proxy
	tunneled, forwarded http.RoundTripper
}

func (f forwarder) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme == "https" {
		return f.tunneled.RoundTrip(request)
	}
	response, err := f.forwarded.RoundTrip(request)
	if err != nil {
		return nil, f.proxy.secrets().Hide(err)
	}
	if response.StatusCode == http.StatusProxyAuthRequired { // its text may echo the login
		response.Body.Close()
		return nil, fmt.Errorf("proxy %s: 407 %s", f.proxy.Host, http.StatusText(response.StatusCode))
	}
	return response, nil
}

func (p *proxy) dialSOCKS5(ctx context.Context, address string) (net.Conn, error) {
	dialer, err := xproxy.FromURL(&p.URL, xproxy.Direct)
	if err != nil {
		return nil, err
	}
	return dialer.(xproxy.ContextDialer).DialContext(ctx, "tcp", address)
}

// tunnel connects to the proxy, and calls ask for the handshake that opens the tunnel.
func (p *proxy) tunnel(ctx context.Context, address string, ask func(net.Conn, string) error) (net.Conn, error) {
	conn, err := direct(ctx, p.Host)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	err = ask(conn, address)
	if !stop() {
		return nil, ctx.Err()
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}
