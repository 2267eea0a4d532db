package config

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
)

// hostnameMark in a login stands for this machine's name, so that one config serves a farm.
const hostnameMark = "{hostname}"

// Hostname is the machine's name up to its first dot, since pools cut a login there.
func Hostname() (string, error) {
	name, err := os.Hostname()
	name, _, _ = strings.Cut(name, ".")
	return name, err
}

// addWorkers puts the name of --worker after each Stratum user. A pool that has none takes the one before, or the first.
func (s *Settings) addWorkers(drafts []poolDraft) {
	worker := ""
	for _, d := range drafts {
		worker = cmp.Or(worker, d.worker)
	}
	for i := range drafts {
		d := &drafts[i]
		worker = cmp.Or(d.worker, worker)
		switch {
		case worker == "" || !lendsUser(*d):
		case strings.Contains(d.User, "."):
			s.note("The user at %s already names a worker after its dot, so --worker is not added", redact(d.URL))
		default:
			d.User += "." + strings.ReplaceAll(worker, "%HOSTNAME%", hostnameMark) // as T-Rex spells it
		}
	}
}

func (s *Settings) fillInHostname() error {
	for i := range s.Pools {
		for _, text := range []*string{&s.Pools[i].User, &s.Pools[i].Password} {
			if !strings.Contains(*text, hostnameMark) {
				continue
			}
			name, err := Hostname()
			if err != nil {
				return fmt.Errorf("a login has %s: %w", hostnameMark, err)
			}
			*text = strings.ReplaceAll(*text, hostnameMark, name)
		}
	}
	return nil
}

// CheckUsers refuses to mine for nobody. A Stratum pool with no user is left out, which is an error if no other remains.
// One on the rig's own network stays, since it may be a proxy that has the wallet.
func (s *Settings) CheckUsers() error {
	const advice = `put -u WALLET after its -o, or "user" beside its "url"`
	for i := range s.Pools {
		p := &s.Pools[i]
		switch {
		case p.User != "" || isNode(*p) || p.Disabled || s.Benchmark:
		case isNearby(*p):
			s.note("%s has no user, so nobody is paid unless it is a proxy with a wallet of its own; %s", redact(p.URL), advice)
		default:
			p.Disabled = true
			if !slices.ContainsFunc(s.Pools, isEnabled) {
				return fmt.Errorf("%s has no user, so nobody would be paid; %s", redact(p.URL), advice)
			}
			s.note("%s has no user, so it is left out; %s", redact(p.URL), advice)
		}
	}
	return nil
}

func isEnabled(p Pool) bool { return !p.Disabled }

// isNearby reports whether a pool's host is this machine or on a private network, as far as its name tells.
func isNearby(p Pool) bool {
	u, err := url.Parse(strings.ToLower(p.URL))
	if err != nil {
		return false
	}
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil {
		return ip.IsPrivate() || !ip.IsGlobalUnicast()
	}
	labels := strings.Split(strings.TrimSuffix(u.Hostname(), "."), ".")
	return len(labels) == 1 || slices.Contains([]string{"local", "localhost", "localdomain", "lan", "home", "arpa", "internal", "svc"}, labels[len(labels)-1])
}
