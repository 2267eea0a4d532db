package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// This file reads the keys of other miners' configs that say where, for whom, on what or whether to mine. Ignoring
// one of those would mine in a way that the user has ruled out.

// synonyms come from XMRig, xmr-stak, T-Rex, SRBMiner and sgminer.
var synonyms = map[string]string{
	"algorithm": "algo", "username": "user", "wallet": "user", "password": "pass", "device": "devices",
	"temperature-limit": "max-temp", "temp-limit": "max-temp", "temp-cutoff": "max-temp", "temperature-start": "resume-temp",
}

// These options exist only as keys; assignment.apply carries them out.
var (
	requireTLS  = &option{name: "tls", traits: perPool}
	allTLS      = &option{name: "tls"}
	disablePool = &option{name: "disabled", traits: perPool}
	disableAll  = &option{name: "disabled"}
)

// refusals are the errors for keys that ask for what adit cannot do.
var refusals = map[string]string{
	"tls-fingerprint":  `adit pins no fingerprint; put the pool's certificate in a file, and name that with "cert"`,
	"pause-on-battery": "adit cannot pause on battery; remove the key to mine anyway",
	"pause-on-active":  "adit cannot pause for a user; remove the key to mine anyway",
	"dry-run":          "adit has no dry run; remove the key to mine",
}

// normalize spells a key as the options are spelled.
func normalize(key string) string {
	return strings.ReplaceAll(strings.ToLower(strings.Trim(key, "- ")), "_", "-")
}

// translate finds the option, if any, for a key that is not among the keys, and the value as that option takes it.
func (r fileReader) translate(m node, siblings []node, keys map[string]string) (*option, node) {
	key := strings.TrimPrefix(normalize(m.key), "pool-")
	truth, isTruth := m.truth()
	text, isScalar := m.scalar()
	switch {
	case slices.Contains([]string{"tls", "ssl", "use-tls"}, key) && isTruth:
		return requireTLS, m
	case slices.Contains([]string{"enabled", "enable", "state"}, key) && isTruth:
		return disablePool, m.with(strconv.FormatBool(!truth))
	case slices.Contains([]string{"disabled", "disable"}, key) && isTruth:
		return disablePool, m
	case refusals[key] != "" && (truth || !isTruth && text != ""):
		return &option{name: key, refused: errors.New(refusals[key])}, m.with("true")
	case (key == "socks5" || key == "socks-proxy") && isScalar && text != "":
		key, m = "proxy", m.with(strconv.Quote(socksURL(text, key == "socks5")))
	case key == "cuda" && r.turnsOff(m):
		if slices.ContainsFunc(siblings, func(s node) bool { return s.key == "cpu" && r.turnsOff(s) }) {
			return &option{name: key, refused: errors.New(`it is off, and so is "cpu", which leaves adit no device`)}, m.with("true")
		}
		key, m = "devices", m.with(`"cpu"`)
	case synonyms[key] != "":
		key = synonyms[key]
	case keys[normalize(m.key)] != "":
		key = normalize(m.key)
	}
	if keys[key] == "" || slices.ContainsFunc(siblings, func(s node) bool { return s.key == key }) {
		return nil, m
	}
	r.settings.note("%s is read as %q", r.place(m), key)
	return named(keys[key]), m
}

// socksURL completes XMRig's PORT or HOST:PORT, or sgminer's HOST:PORT, which is SOCKS4.
func socksURL(address string, version5 bool) string {
	switch {
	case strings.Contains(address, "://"):
		return address
	case !version5:
		return "socks4://" + address
	case !strings.Contains(address, ":"):
		return "socks5://127.0.0.1:" + address
	}
	return "socks5://" + address
}

// turnsOff reports whether a section of XMRig's, such as "cuda", disables its back end.
func (r fileReader) turnsOff(section node) bool {
	members, _ := r.children(section, '{', "")
	return section.is("false") || slices.ContainsFunc(members, func(m node) bool { return m.key == "enabled" && m.is("false") })
}

// settleForeign applies the keys of one object that disable its pool or are refused.
func settleForeign(given []assignment) ([]assignment, error) {
	if slices.ContainsFunc(given, isURL) && slices.ContainsFunc(given, disables) {
		// Last, so that no "disabled": false undoes it.
		given = append(given, assignment{option: disablePool})
		given = slices.DeleteFunc(given, func(a assignment) bool { return a.name == "tls-fingerprint" })
	}
	for _, a := range given {
		if a.refused != nil {
			return nil, fmt.Errorf("%s: %w", a.place, a.refused)
		}
	}
	return given, nil
}

func disables(a assignment) bool {
	return a.option == disablePool || a.name == "pool-disabled" && a.text == "1"
}

// coverAllPools widens the top-level keys that are about a pool: TLS always, and the others if there is no top-level URL.
func coverAllPools(top []assignment) []assignment {
	for i, a := range top {
		switch {
		case a.option == requireTLS:
			top[i].option = allTLS
		case a.option == disablePool && !isURL(top[0]):
			top[i].option = disableAll
		}
	}
	return top
}

// checkProxies lets one pool's proxy serve all, since adit has only one.
func checkProxies(given []assignment) error {
	first := ""
	for _, a := range given {
		if a.name != "proxy" {
			continue
		}
		if first != "" && a.text != first {
			return fmt.Errorf("%s: adit uses one proxy for all pools, and the file has named another", a.place)
		}
		first = a.text
	}
	return nil
}
