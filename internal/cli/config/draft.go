package config

import (
	"cmp"
	"fmt"
	"net"
	"strings"

	"adit/internal/algo"
	"adit/internal/pool"
)

// A bareURL says what a URL stands for that was written without a scheme.
type bareURL int

const (
	notBare     bareURL = iota
	bareUsual           // a node, as in ccminer, unless TLS or the algorithm says otherwise
	bareStratum         // it came with lolMiner's --pool or GMiner's --server
)

func bareURLOf(a assignment) bareURL {
	switch scheme, _ := pool.CutScheme(a.text); {
	case scheme != "":
		return notBare
	case a.name == "url":
		return bareUsual
	}
	return bareStratum
}

// A poolDraft is a pool, with what is known of how its URL and its login were given.
type poolDraft struct {
	Pool
	bare         bareURL
	tls          bool
	port, worker string

	hasUser, hasPassword bool
	inURL                bool   // the password was written in a URL
	leadingUser          string // given before any URL
}

// record takes an assignment that has been applied without an error.
func (d *poolDraft) record(a assignment) {
	switch a.setting() {
	case "url":
		d.leadingUser, d.bare = d.User, a.bare
	case "user":
		d.hasUser = true
	case "pass":
		d.hasPassword, d.inURL = true, a.inURL
	case "worker":
		d.worker = strings.TrimSpace(a.text)
	case "port":
		d.port = a.text
	case "tls":
		truth, _ := parseTruth(a.text)
		d.tls = truth || a.option == requireTLS
	}
}

// completeURL gives a URL the scheme and the port that other options ask for.
func (s *Settings) completeURL(d *poolDraft) (err error) {
	scheme, rest := pool.CutScheme(d.URL)
	tls, a := d.tls || s.allTLS, s.algorithmOf(d.Pool)
	// The miners that have a switch for TLS or mine the dataset algorithms all take a bare address for Stratum.
	if d.bare == bareStratum || d.bare == bareUsual && (tls || a != nil && a.IsGenerated()) {
		scheme = "stratum+tcp"
	}
	if tls {
		scheme = cmp.Or(map[string]string{"stratum+tcp": "stratum+ssl", "http": "https"}[scheme], scheme)
	}
	if d.port != "" {
		host, path, hasPath := strings.Cut(rest, "/")
		if _, _, err := net.SplitHostPort(host); err == nil {
			return fmt.Errorf("--port: %s already has a port", redact(scheme+"://"+rest))
		}
		rest = host + ":" + d.port
		if hasPath {
			rest += "/" + path
		}
	}
	d.URL, _, _, err = pool.SplitURL(scheme + "://" + rest)
	return err
}

// algorithmOf is nil for an unknown name, which the caller of Load reports.
func (s *Settings) algorithmOf(p Pool) *algo.Algorithm {
	a, _ := algo.Lookup(cmp.Or(p.AlgorithmName, s.Algorithm))
	return a
}
