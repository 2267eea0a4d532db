package algo

import (
	stdsha256 "crypto/sha256"
	stdsha3 "crypto/sha3"
	"slices"
)

// A MerkleRule says how a coinbase and its branches make the root in a header. It is safe for concurrent use.
type MerkleRule struct {
	Name string
	Root func(coinbase []byte, branches [][32]byte) [32]byte
}

var (
	merkleDouble = &MerkleRule{"double", merkleBy(sha256d, sha256d)} // Bitcoin's
	merkleSingle = &MerkleRule{"single", merkleBy(stdsha256.Sum256, sha256d)}
	merkleSHA3   = &MerkleRule{"sha3", merkleBy(func(coinbase []byte) [32]byte { return twice(stdsha3.Sum256, coinbase) }, sha256d)}
	merkleGOST   = &MerkleRule{"gost", gostRoot}
	merkleHeavy  = &MerkleRule{"heavy", merkleBy(heavySum, heavySum)}
	noMerkle     = &MerkleRule{Name: "none"} // the dialect brings or makes the root
)

// merkleBy folds the branches into the hash of the coinbase.
func merkleBy(leaf, join func([]byte) [32]byte) func([]byte, [][32]byte) [32]byte {
	return func(coinbase []byte, branches [][32]byte) [32]byte {
		root := leaf(coinbase)
		for _, branch := range branches {
			root = join(slices.Concat(root[:], branch[:]))
		}
		return root
	}
}

func sha256d(message []byte) [32]byte { return twice(stdsha256.Sum256, message) }

func twice(sum func([]byte) [32]byte, message []byte) [32]byte {
	once := sum(message)
	return sum(once[:])
}

// MerkleBranches gives the branches for a coinbase that is followed by transactions with these ids. They suit every
// rule but Heavycoin's, since of GOSTcoin's branches only the number counts.
func MerkleBranches(ids [][32]byte) (branches [][32]byte) {
	for len(ids) > 0 {
		branches = append(branches, ids[0])
		var above [][32]byte
		for pair := range slices.Chunk(ids[1:], 2) { // an odd one out is its own pair
			above = append(above, sha256d(slices.Concat(pair[0][:], pair[len(pair)-1][:])))
		}
		ids = above
	}
	return branches
}
