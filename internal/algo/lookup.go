package algo

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// All lists the algorithms by name.
func All() []*Algorithm {
	return slices.SortedFunc(slices.Values(algorithms), func(a, b *Algorithm) int { return strings.Compare(a.Name, b.Name) })
}

// byName has aliases too. It is a map since a pool looks a name up for every share.
var byName = func() map[string]*Algorithm {
	all := map[string]*Algorithm{}
	for _, a := range algorithms {
		for _, name := range a.names() {
			all[bare(name)] = a
		}
	}
	return all
}()

// bare drops the separators, on which pools disagree: x16r-v2, lyra2-rev2, sha512/256d.
var bare = strings.NewReplacer("-", "", "_", "", "/", "", " ", "").Replace

func (a *Algorithm) names() []string { return append([]string{a.Name}, a.Aliases...) }

// Lookup finds an algorithm by its name or an alias, in any case and with any separators, or a variant of one by
// NAME:PARAMETER. Its error suggests a name if the one given looks like a slip for it.
func Lookup(name string) (*Algorithm, error) {
	const longest, longestParameter = 40, 200 // longer than any; they bound the search and the message
	if base, parameter, ok := strings.Cut(name, ":"); ok && len(base) <= longest && len(parameter) <= longestParameter {
		if a := byName[bare(strings.ToLower(base))]; a != nil {
			return a.with(parameter)
		}
	}
	if len(name) > longest {
		name = strings.ToValidUTF8(name[:longest], "") + "..."
	}
	lower := strings.ToLower(name)
	if a := byName[bare(lower)]; a != nil {
		return a, nil
	}
	if end := strings.IndexAny(name, ":@?"); end >= 0 { // it may be a URL, with a secret
		name = name[:end] + "..."
	}
	if otherHashes.MatchString(bare(lower)) {
		return nil, fmt.Errorf("the algorithm %q is not supported; 'adit algos' lists those that are", name)
	}
	if meant := slipFor(bare(lower)); meant != "" {
		return nil, fmt.Errorf("unknown algorithm %q; did you mean %s?", name, meant)
	}
	return nil, fmt.Errorf("unknown algorithm %q; 'adit algos' lists them", name)
}

// with is a copy of the algorithm for a parameter.
func (a Algorithm) with(parameter string) (_ *Algorithm, err error) {
	if a.Parameter == nil {
		return nil, fmt.Errorf("the algorithm %s takes no parameters", a.Name)
	}
	if a.Family, err = a.Parameter(parameter); err != nil {
		return nil, err
	}
	a.Name, a.Aliases = a.Name+":"+parameter, nil
	return &a, nil
}

// otherHashes matches the bare names of proofs of work that pools offer and adit lacks. Many are a letter away from one
// that it has.
var otherHashes = regexp.MustCompile(`^(` + strings.Join(strings.Fields(`
	argon2.* autolykosv?1 axiom balloon beam.* blake3.* cn.+ cryptonight(v\d|r|gpu|heavy|fast|haven|turtle).*
	cuck.* curve(hash)? eaglesong equihash\d.* etc?hash.+ fishhash.+ flex grin.* handshake
	(k|optical)?heavyhash hex hodl k12 karlsen(hash)?(v1)? kezzak lyra2(h|zz|vc0ban) m7m minotaur neoscryptxaya nexapow
	octopus odo(crypt)? pascal phi5 progpow.* random.* rinhash rx.* scrypt(n|og|janenf).*
	sha1 sha256(s|dt|dv|csm) sha3(t|256|256t|512d?)? shavite3 skydoge verthash verus(hash)? whirlpoolx2 x11k(vs)?
	x16rtveil x17r x18 x20r x22i? x25x xelis.* yescrypt.* yespower.* zelhash zhash
	abelhash alephium astrobwt.* cortex dynex.* hoohash janushash kaspa meraki panthera pyrin.* qhash sccpow sha3x ubqhash`), "|") + `)$`)

// slipFor is the only algorithm whose name is a key away, or two neighbours swapped. Other digits make another hash.
func slipFor(typed string) (meant string) {
	const shortest = 4
	for name, a := range byName {
		distance := levenshtein.ComputeDistance(typed, name)
		isSlip := distance == 1 && len(typed) >= shortest && digits(typed) == digits(name) || swapsNeighbours(typed, name)
		switch {
		case !isSlip:
		case meant != "" && meant != a.Name:
			return ""
		default:
			meant = a.Name
		}
	}
	return meant
}

var notDigit = regexp.MustCompile(`\D`)

func digits(name string) string { return notDigit.ReplaceAllString(name, "") }

func swapsNeighbours(a, b string) bool {
	for i := 1; i < len(a); i++ {
		if a[:i-1]+a[i:i+1]+a[i-1:i]+a[i+1:] == b {
			return true
		}
	}
	return false
}
