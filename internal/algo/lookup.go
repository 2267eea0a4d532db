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

// parameters reads what follows the colon, for the algorithms that take something there.
var parameters = map[string]func(text string) (*Algorithm, error){
	"phi2":        parsePhi2,
	"scrypt":      scryptByFactor.parse,
	"scrypt-jane": parseJane,
}

// Lookup finds an algorithm by its name or an alias, in any case, or a form of one by NAME:PARAMETER. Its error
// suggests the nearest name.
func Lookup(name string) (*Algorithm, error) {
	const longest = 40 // longer than any name; it bounds the search and the message
	if len(name) > longest {
		name = strings.ToValidUTF8(name[:longest], "") + "..."
	}
	if family, parameter, ok := strings.Cut(strings.ToLower(name), ":"); ok && parameters[family] != nil {
		return parameters[family](parameter)
	}
	nearest, least := "", 0
	for _, a := range All() {
		for _, known := range append([]string{a.Name}, a.Aliases...) {
			distance := levenshtein.ComputeDistance(strings.ToLower(name), known)
			if distance == 0 {
				return a, nil
			}
			if nearest == "" || distance < least {
				nearest, least = known, distance
			}
		}
	}
	return nil, fmt.Errorf("unknown algorithm %q; did you mean %s?", name, nearest)
}
