package config

import (
	"cmp"
	"errors"
	"net/netip"
	"strconv"
	"strings"
)

// DefaultAPIPort is ccminer's.
const DefaultAPIPort = 4068

const defaultHTTPPort = 4067

var loopback = netip.MustParseAddr("127.0.0.1")

func address(at *netip.AddrPort, defaultPort uint16) setter {
	return field(at, func(v value) (netip.AddrPort, error) { return parseAddress(v.text, defaultPort) })
}

// parseAddress reads IP:PORT, :PORT, PORT or IP. Without an IP it is loopback's.
func parseAddress(text string, defaultPort uint16) (netip.AddrPort, error) {
	text = strings.Replace(strings.TrimSpace(text), "localhost", loopback.String(), 1)
	if port, err := strconv.ParseUint(strings.TrimPrefix(text, ":"), 10, 16); err == nil {
		return netip.AddrPortFrom(loopback, uint16(port)), nil
	}
	if ip, err := netip.ParseAddr(text); err == nil {
		return netip.AddrPortFrom(ip, defaultPort), nil
	}
	address, err := netip.ParseAddrPort(text)
	if err != nil {
		return address, errors.New("must be IP:PORT, an IP address, or a port up to 65535")
	}
	return address, nil
}

// settlePorts works out the addresses of the API and the HTTP port.
func (s *Settings) settlePorts() {
	if s.API.Remote && s.API.Allow != "" {
		s.note("--api-remote is ignored: with --api-allow, only clients marked W: may write")
	}

	// A fork of ccminer asks for the HTTP port with --api-mode and --api-http-port.
	if !s.HTTP.Address.IsValid() && s.apiMode != "binary" && (s.apiMode != "" || s.apiHTTPPort != 0) {
		port := uint16(defaultHTTPPort)
		if s.apiMode == "http" {
			port = s.API.Address.Port()
		}
		s.HTTP.Address = netip.AddrPortFrom(cmp.Or(s.API.Address.Addr(), loopback), cmp.Or(uint16(s.apiHTTPPort), port))
	}
	if s.apiMode == "http" {
		s.API.Address = netip.AddrPort{}
	}
	if s.API.Allow != "" && s.HTTP.Address.Port() != 0 && !s.HTTP.Address.Addr().IsLoopback() && s.HTTP.Token == "" {
		s.note("--api-allow does not cover the HTTP port; --api-token does")
	}
}
