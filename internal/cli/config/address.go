package config

import (
	"cmp"
	"errors"
	"net/netip"
	"strconv"
	"strings"

	"adit/internal/ui/api"
)

// apiText is what the API's options say, until all of them are known.
type apiText struct {
	allow, groups string
	remote        bool
	mode          string
	httpPort      int
}

func setAPIAddress(s *Settings, v value) (err error) {
	s.API.Address, err = parseAddress(v.text, api.DefaultAddress.Port())
	return err
}

func setHTTPAddress(s *Settings, v value) (err error) {
	s.HTTP.Address, err = parseAddress(v.text, defaultHTTPPort)
	return err
}

const defaultHTTPPort = 4067

// parseAddress reads IP:PORT, :PORT, PORT or IP. Without an IP it is loopback's.
func parseAddress(text string, defaultPort uint16) (netip.AddrPort, error) {
	loopback := api.DefaultAddress.Addr()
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

// settleMonitoring works out the two ports and who may use them.
func (s *Settings) settleMonitoring() (err error) {
	t := s.apiText
	if s.API.Access, err = api.ParseAccess(t.allow, t.groups, t.remote); err != nil {
		if strings.ContainsAny(t.allow+t.groups, "@?") || strings.Contains(t.allow, "://") || strings.Contains(t.groups, "/") {
			return errors.New("--api-allow and --api-groups take no URL") // the error quotes some of it
		}
		return err
	}
	if t.remote && t.allow != "" {
		s.note("--api-remote is ignored: with --api-allow, only clients marked W: may write")
	}

	// These are a fork's ways to ask for the HTTP port.
	if !s.HTTP.Address.IsValid() && t.mode != "binary" && (t.mode != "" || t.httpPort != 0) {
		port := uint16(defaultHTTPPort)
		if t.mode == "http" {
			port = s.API.Address.Port()
		}
		s.HTTP.Address = netip.AddrPortFrom(cmp.Or(s.API.Address.Addr(), api.DefaultAddress.Addr()), cmp.Or(uint16(t.httpPort), port))
	}
	if t.mode == "http" {
		s.API.Address = netip.AddrPort{}
	}
	if t.allow != "" && s.HTTP.Address.Port() != 0 && !s.HTTP.Address.Addr().IsLoopback() && s.HTTP.Token == "" {
		s.note("--api-allow does not cover the HTTP port; --api-token does")
	}

	if s.API.Access.ListsEveryone() && s.API.Address.Addr().IsLoopback() {
		s.API.Address = netip.AddrPortFrom(netip.IPv4Unspecified(), s.API.Address.Port())
	}
	return nil
}
