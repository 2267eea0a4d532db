package stratum

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// maxRedirectWait bounds how long a pool can keep the miner idle.
const maxRedirectWait = time.Minute

var hostName = regexp.MustCompile(`^[\w.-]{1,253}$`)

// A redirect is the error that ends a session which the pool has told to reconnect.
type redirect struct {
	address string
	wait    time.Duration
}

func (r *redirect) Error() string { return "redirected" }

// reconnect serves client.reconnect. Anyone on the path of a plain connection can forge it, so by default it may
// change the port only.
func (s *Session) reconnect(params json.RawMessage) error {
	to, err := parseRedirect(params, s.Remote)
	if err != nil {
		return s.Unusable("client.reconnect", err)
	}
	if !s.AllowRedirect && !strings.EqualFold(hostOf(to.address), hostOf(s.Remote)) {
		s.Log.Warnf("Not following the pool to another host, %s; --allow-redirect would permit that", s.Password.Quote(to.address))
		return nil
	}
	return to
}

func hostOf(address string) string {
	host, _, _ := net.SplitHostPort(address)
	return host
}

// parseRedirect reads a host, a port and a wait in seconds. What is left out stays as it is.
func parseRedirect(params json.RawMessage, present string) (*redirect, error) {
	var items [3]json.RawMessage
	if !IsNull(params) && json.Unmarshal(params, &items) != nil {
		return nil, errors.New("expected a list")
	}
	item := func(i int) string {
		if IsNull(items[i]) || Unquoted(items[i]) == "0" {
			return ""
		}
		return Unquoted(items[i])
	}
	host, port, _ := net.SplitHostPort(present)
	host, port = cmp.Or(item(0), host), cmp.Or(item(1), port)
	if ip, err := netip.ParseAddr(host); (err != nil || ip.Zone() != "") && !hostName.MatchString(host) {
		return nil, fmt.Errorf("%q is not a host", host)
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, fmt.Errorf("%q is not a port", port)
	}
	seconds, err := strconv.ParseFloat(cmp.Or(item(2), "0"), 64)
	if err != nil || !(seconds >= 0) {
		return nil, fmt.Errorf("%q is not a wait in seconds", item(2))
	}
	wait := time.Duration(min(seconds, maxRedirectWait.Seconds()) * float64(time.Second))
	return &redirect{net.JoinHostPort(host, port), wait}, nil
}
