package pool

import (
	"errors"
	"net"
	"regexp"
	"strconv"
	"strings"

	"adit/internal/pool/secret"
)

// A protocol is what a URL's scheme stands for.
type protocol struct {
	solo, tls   bool
	defaultPort string
}

var protocols = map[string]protocol{
	"stratum+tcp":  {},
	"stratum+ssl":  {tls: true},
	"stratum+tls":  {tls: true},
	"stratum+tcps": {tls: true},
	"http":         {solo: true, defaultPort: "80"},
	"https":        {solo: true, tls: true, defaultPort: "443"},
}

// otherScheme matches other miners' schemes for Stratum. Some name a dialect of Ethash, which adit finds by itself.
var otherScheme = regexp.MustCompile(`^(?:(?:stratum[12]|ethproxy|ethstratum)\+)?(tcp|ssl|tls)$`)

// PortMark may stand for the port of a URL that is filled in before it is connected to.
const PortMark = "{port}"

// atInQuery matches a node's URL whose last @ is in a query's value, where what follows would be taken for the host.
var atInQuery = regexp.MustCompile(`^(.*@)?[\w.-]+(:\d+)?(/[^?@]*)?\?[^=@]*=.*@[^:@]*$`)

// A location is a URL taken apart.
type location struct {
	protocol
	url            string // what is shown: a path or a query is masked, since it may hold a token
	endpoint       string // what is called: all of the URL but the login
	address, host  string // the first has the port too
	user, password string
}

// SplitURL checks [SCHEME://][USER[:PASS]@]HOST:PORT[/PATH], and takes the login out of it. The schemes are
// stratum+tcp; stratum+ssl, stratum+tls and stratum+tcps; and for nodes https and http, which is the default.
//
// As in ccminer nothing is percent-decoded, so that a password may hold any character. Errors quote no part of the
// URL: in a malformed one, any part may be the password. What is returned may hold a token, and is not for showing.
func SplitURL(url string) (withoutLogin, user, password string, err error) {
	l, err := parseURL(url)
	return l.endpoint, l.user, l.password, err
}

// CutScheme returns a URL's scheme, in adit's spelling, or none. A "://" in a password ends no scheme.
func CutScheme(url string) (scheme, rest string) {
	scheme, rest, found := strings.Cut(url, "://")
	if !found || strings.ContainsAny(scheme, ":@") {
		return "", url
	}
	return otherScheme.ReplaceAllString(strings.ToLower(scheme), "stratum+$1"), rest
}

func parseURL(url string) (location, error) {
	if strings.HasPrefix(url, "-") { // as from -o $POOL -u USER with POOL unset
		return location{}, errors.New("the pool's URL is missing, and another option stands in its place")
	}
	scheme, rest := CutScheme(url)
	if rest == url {
		scheme = "http"
	}
	protocol, known := protocols[scheme]
	l := location{protocol: protocol}
	if !known {
		return location{}, errors.New("the pool's URL must begin with stratum+tcp://, stratum+ssl://, http:// or https://")
	}
	if l.solo && atInQuery.MatchString(rest) {
		return location{}, errors.New("an @ in the query of a node's URL must be written %40; if it ends a login, add the node's port")
	}
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		l.user, l.password, _ = strings.Cut(rest[:at], ":")
		rest = rest[at+1:]
	}
	if strings.ContainsFunc(rest, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return location{}, errors.New("the pool's URL has a space, a control character or a character that is not ASCII")
	}

	l.address = rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		l.address = rest[:end]
	}
	if !l.solo {
		rest = l.address
	}
	l.endpoint = scheme + "://" + rest
	l.url = l.endpoint
	if len(rest) > len(l.address+"/") {
		l.url = scheme + "://" + l.address + "/" + secret.Mask
	}
	if l.solo && strings.LastIndexByte(l.address, ':') <= strings.LastIndexByte(l.address, ']') {
		l.address += ":" + l.defaultPort
	}
	host, port, err := net.SplitHostPort(l.address)
	if err != nil || host == "" {
		return location{}, errors.New("the pool's URL needs a host and a port, as in " + scheme + "://HOST:PORT")
	}
	l.host = strings.ToLower(host)
	if n, err := strconv.ParseUint(port, 10, 16); (err != nil || n == 0) && port != PortMark {
		return location{}, errors.New("the port in the pool's URL must be a number from 1 to 65535")
	}
	return l, nil
}
