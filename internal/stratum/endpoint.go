package stratum

import (
	"errors"
	"net"
	"strconv"
	"strings"
)

const scheme = "stratum+tcp://"

// An Endpoint is a pool and the login to use there.
type Endpoint struct {
	Address  string // host:port
	User     string
	Password string
}

// String is the pool's URL, without the login.
func (e Endpoint) String() string { return scheme + e.Address }

// ParseURL reads stratum+tcp://[user[:password]@]host:port. As in ccminer nothing is percent-decoded, so that a
// password may hold any character. Errors quote no part of the URL: in a malformed one, any part may be the password.
func ParseURL(url string) (Endpoint, error) {
	if len(url) < len(scheme) || !strings.EqualFold(url[:len(scheme)], scheme) {
		return Endpoint{}, errors.New("the pool's URL must begin with " + scheme + " (TLS and solo mining are not supported yet)")
	}
	var e Endpoint
	rest := url[len(scheme):]
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		e.User, e.Password, _ = strings.Cut(rest[:at], ":")
		rest = rest[at+1:]
	}
	e.Address, _, _ = strings.Cut(rest, "/")
	host, port, err := net.SplitHostPort(e.Address)
	if err != nil || host == "" {
		return Endpoint{}, errors.New("the pool's URL needs a host and a port, as in " + scheme + "HOST:PORT")
	}
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return Endpoint{}, errors.New("the port in the pool's URL must be a number from 1 to 65535")
	}
	return e, nil
}
