package config

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// nearest returns the name that word is likely a typo of, or nothing.
func nearest(word string, names []string) (best string) {
	const shortest, longest, farthest = 3, 40, 2
	word = normalize(word)
	if len(word) < shortest || len(word) > longest || word == "note" { // a comment in a config file, not "vote"
		return ""
	}
	least := farthest + 1
	for _, name := range names {
		distance := levenshtein.ComputeDistance(word, name)
		if strings.HasPrefix(word, name) || strings.HasPrefix(name, word) { // "algorithm", "protocol"
			distance = min(distance, farthest)
		}
		if distance < least {
			best, least = name, distance
		}
	}
	return best
}
