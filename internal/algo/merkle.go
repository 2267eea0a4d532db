package algo

import (
	stdsha256 "crypto/sha256"
	stdsha3 "crypto/sha3"
	"slices"
)

// A MerkleRule says how a coinbase and its branches make the root in a header.
type MerkleRule int

// The rules. Unless one says otherwise, each branch is joined by SHA-256 twice.
const (
	MerkleDouble MerkleRule = iota // the coinbase by SHA-256 twice, as in Bitcoin
	MerkleSingle                   // the coinbase by SHA-256 once
	MerkleSHA3                     // the coinbase by SHA3-256 twice
	MerkleGOST                     // GOSTcoin's: see gostRoot
	MerkleHeavy                    // the coinbase and each branch by the heavy hash
)

// MerkleRoot folds the branches into the hash of the coinbase. It is safe for concurrent use.
func (a *Algorithm) MerkleRoot(coinbase []byte, branches [][32]byte) [32]byte {
	var root [32]byte
	join := func(pair []byte) [32]byte { return twice(stdsha256.Sum256, pair) }
	switch a.Merkle {
	case MerkleDouble:
		root = twice(stdsha256.Sum256, coinbase)
	case MerkleSingle:
		root = stdsha256.Sum256(coinbase)
	case MerkleGOST:
		return gostRoot(coinbase, len(branches))
	case MerkleHeavy:
		root, join = heavySum(coinbase), heavySum
	case MerkleSHA3:
		root = twice(stdsha3.Sum256, coinbase)
	}
	for _, branch := range branches {
		root = join(slices.Concat(root[:], branch[:]))
	}
	return root
}

func twice(sum func([]byte) [32]byte, message []byte) [32]byte {
	once := sum(message)
	return sum(once[:])
}

// MerkleBranches gives the branches for a coinbase that is followed by transactions with these ids. They suit every
// rule but MerkleHeavy, since of GOSTcoin's branches only the number counts.
func MerkleBranches(ids [][32]byte) (branches [][32]byte) {
	for len(ids) > 0 {
		branches = append(branches, ids[0])
		var above [][32]byte
		for pair := range slices.Chunk(ids[1:], 2) { // an odd one out is its own pair
			above = append(above, twice(stdsha256.Sum256, slices.Concat(pair[0][:], pair[len(pair)-1][:])))
		}
		ids = above
	}
	return branches
}
