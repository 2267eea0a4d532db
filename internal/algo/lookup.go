package algo

import (
	"fmt"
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
			all[name] = a
		}
	}
	return all
}()

func (a *Algorithm) names() []string { return append([]string{a.Name}, a.Aliases...) }

// parameters reads what follows the colon, for the algorithms that take something there.
var parameters = map[string]func(text string) (*Algorithm, error){
	"phi2":        parsePhi2,
	"scrypt":      scryptByFactor.parse,
	"scrypt-jane": parseJane,
}

// Lookup finds an algorithm by its name or an alias, in any case, or a form of one by NAME:PARAMETER. Its error
// suggests a near name.
func Lookup(name string) (*Algorithm, error) {
	const longest = 40 // longer than any name; it bounds the search and the message
	if len(name) > longest {
		name = strings.ToValidUTF8(name[:longest], "") + "..."
	}
	lower := strings.ToLower(name)
	if family, parameter, ok := strings.Cut(lower, ":"); ok && parameters[family] != nil {
		return parameters[family](parameter)
	}
	if a := byName[lower]; a != nil {
		return a, nil
	}
	if nearest := nearestName(lower); nearest != "" {
		return nil, fmt.Errorf("unknown algorithm %q; did you mean %s?", name, nearest)
	}
	return nil, fmt.Errorf("unknown algorithm %q; 'adit algos' lists them", name)
}

// nearestName is empty if more than half of the name would have to change.
func nearestName(name string) (nearest string) {
	least := len(name)/2 + 1
	for _, a := range All() {
		for _, known := range a.names() {
			if distance := levenshtein.ComputeDistance(name, known); distance < least {
				nearest, least = known, distance
			}
		}
	}
	return nearest
}
