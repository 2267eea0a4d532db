package config

import (
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"adit/internal/pool"
)

// splitLogins writes the login of a URL or of --userpass as --user and --pass.
func splitLogins(given []assignment) (split []assignment, err error) {
	for _, a := range given {
		var user, password string
		hasPassword := false
		switch a.setting() {
		case "url":
			a.bare, a.option = bareURLOf(a), named("url")
			a.text, user, password, err = pool.SplitURL(a.text)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", a.place, err)
			}
			split, hasPassword = append(split, a), password != ""
		case "userpass":
			user, password, hasPassword = strings.Cut(a.text, ":")
			if !hasPassword {
				return nil, fmt.Errorf("%s: must be USER:PASS", a.place)
			}
		default:
			split = append(split, a)
		}
		if user != "" {
			split = append(split, assignment{option: named("user"), text: user, place: a.place})
		}
		if hasPassword {
			split = append(split, assignment{option: named("pass"), text: password, place: a.place, inURL: a.name == "url"})
		}
	}
	return split, nil
}

func isNode(p Pool) bool { return strings.HasPrefix(p.URL, "http") }

func isEncrypted(p Pool) bool {
	return !strings.HasPrefix(p.URL, "stratum+tcp:") && !strings.HasPrefix(p.URL, "http:")
}

// sameServer lets the ports of a named pool count as one server. Behind a bare address they may be tunnels to anywhere.
func sameServer(a, b Pool) bool {
	if strings.EqualFold(redact(a.URL), redact(b.URL)) {
		return true
	}
	x, errX := url.Parse(strings.ToLower(a.URL))
	y, errY := url.Parse(strings.ToLower(b.URL))
	return errX == nil && errY == nil && !isNode(a) && x.Scheme == y.Scheme && x.Hostname() == y.Hostname() &&
		strings.Contains(x.Hostname(), ".") && net.ParseIP(x.Hostname()) == nil
}

// noSecret matches the placeholder x, and pool options such as c=DASH,d=0.05.
var noSecret = regexp.MustCompile(`^(x|(x[,;])?(\w{1,8}=[\w./-]+[,; ]*)+)?$`)

// shareLogins gives a pool what it lacks of the login before it, as ccminer does, and gives the pools at the start of
// the list, which have none before them, the first login after.
func (s *Settings) shareLogins(drafts []poolDraft) {
	for i := range drafts {
		d := &drafts[i]
		before := slices.Clone(drafts[:i])
		slices.Reverse(before)
		for _, earlier := range s.lenders(d, before) {
			if !isNode(earlier.Pool) || sameServer(earlier.Pool, d.Pool) {
				s.inherit(d, earlier)
				break
			}
			if isNode(d.Pool) && !d.hasPassword && earlier.hasPassword {
				s.note("%s does not get the login of the node %s; give it its own", redact(d.URL), redact(earlier.URL))
			}
		}
		// A user before all URLs is meant for the pools, if the node that comes first has another.
		if first := drafts[0]; !d.hasUser && !isNode(d.Pool) && isNode(first.Pool) && first.leadingUser != "" && first.leadingUser != first.User {
			d.User, d.hasUser = first.leadingUser, true
			s.note("%s takes the user that is given before the node, without a password", redact(d.URL))
		}
	}
	for i := range drafts {
		d := &drafts[i]
		later := s.lenders(d, drafts[i+1:])
		if first := slices.IndexFunc(later, lendsUser); first >= 0 && !d.hasUser && !isNode(d.Pool) {
			s.inherit(d, later[first])
		}
	}
}

// lenders are those of the pools whose login may suit d, with its own group's first. Another group's wallet is for
// another coin, unless it mines the same algorithm, or in the same domain, where one wallet often serves all.
func (s *Settings) lenders(d *poolDraft, pools []poolDraft) []poolDraft {
	var own, others []poolDraft
	for _, p := range pools {
		switch {
		case p.group() == d.group():
			own = append(own, p)
		case s.algorithmOf(p.Pool) == s.algorithmOf(d.Pool) || domain(p.URL) == domain(d.URL):
			others = append(others, p)
		}
	}
	return append(own, others...)
}

// domain is the last two labels of a URL's host, or its IP address.
func domain(url string) string {
	_, rest := pool.CutScheme(url)
	address, _, _ := strings.Cut(strings.ToLower(rest), "/")
	host, _, err := net.SplitHostPort(address)
	if err != nil { // a node's port may be left out
		host = address
	}
	if labels := strings.Split(host, "."); len(labels) > 2 && net.ParseIP(host) == nil {
		return strings.Join(labels[len(labels)-2:], ".")
	}
	return host
}

func lendsUser(d poolDraft) bool { return d.User != "" && !isNode(d.Pool) }

func (s *Settings) inherit(d *poolDraft, from poolDraft) {
	if !d.hasUser {
		d.User, d.hasUser = from.User, from.hasUser
	}
	switch {
	case d.hasPassword:
	case from.inURL && !sameServer(from.Pool, d.Pool):
		s.note("%s does not get the password in the URL of %s; give it its own", redact(d.URL), redact(from.URL))
	case isEncrypted(from.Pool) && !isEncrypted(d.Pool) && !noSecret.MatchString(from.Password):
		s.note("%s is not encrypted, and does not get the password of %s; give it its own", redact(d.URL), redact(from.URL))
	default:
		d.Password, d.hasPassword, d.inURL = from.Password, from.hasPassword, from.inURL
	}
}

// borrowUser keeps a pool that has no user from mining for nobody. A password stays with the source that gave it.
func (s *Settings) borrowUser(drafts, others []poolDraft) {
	for i := range drafts {
		d := &drafts[i]
		lenders := s.lenders(d, others)
		if first := slices.IndexFunc(lenders, lendsUser); first >= 0 && d.User == "" && !isNode(d.Pool) {
			d.User = lenders[first].User
			s.note("%s has no user, and takes that of %s, without its password", redact(d.URL), redact(lenders[first].URL))
		}
	}
}
