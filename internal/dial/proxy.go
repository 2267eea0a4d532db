package dial

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	xproxy "golang.org/x/net/proxy"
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
		return nil, fmt.Errorf("proxy %s: %w", p.Host, err)
	}
	return conn, nil
}

func (p *proxy) dialSOCKS5(ctx context.Context, address string) (net.Conn, error) {
	dialer, err := xproxy.FromURL(&p.URL, xproxy.Direct)
	if err != nil {
		return nil, err
	}
	return dialer.(xproxy.ContextDialer).DialContext(ctx, "tcp", address)
}

// tunnel connects to the proxy, and has ask talk it into passing the connection on.
func (p *proxy) tunnel(ctx context.Context, address string, ask func(net.Conn, string) error) (net.Conn, error) {
	conn, err := direct(ctx, p.Host)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	if err = ask(conn, address); !stop() {
		return nil, ctx.Err()
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}
