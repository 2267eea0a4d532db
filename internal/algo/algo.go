// Package algo declares the proof-of-work algorithms: their stages, header layouts, Merkle rules and difficulty
// factors.
package algo

import (
	"encoding/binary"

	"adit/internal/compiler/ir"
)

// An Algorithm is one proof of work.
type Algorithm struct {
	Name             string
	Aliases          []string
	Outdated         string // says so if the coin that it is known for can no longer be mined with it
	HeaderSize       int
	NonceOffset      int        // of a 32-bit little-endian number
	DifficultyFactor float64    // scales the target that a pool's difficulty stands for
	Merkle           MerkleRule // not used by the Decred, Sia, Zcash and login dialects
	Dialect          Dialect
	Slow             bool // one hash takes megabytes and many milliseconds, or a batch takes a device a good part of a second
	// Solves is set where a device finds Equihash solutions, a few or none for each nonce, and there are no Steps. What
	// is hashed is the header with a solution after it.
	Solves bool

	// Steps is the chain. If Order is set, it is instead the set of stages that a chain is drawn from.
	Steps []Step
	// Order gives the chain of a header, where that depends on the job. It has no forks and ignores the nonce.
	Order func(header []byte) []Step
	// First lists the stages that Order can put first, where they read the header. The others read 64 bytes.
	First []Step

	// formOf is set where the header picks a form: see For. The fields above are then those of the bench header's.
	formOf func(header []byte) (*Algorithm, error)
	// family is the name under which a form may have more known answers.
	family string
	// version is the bench header's first byte, which may pick the form.
	version byte
	// dataset is set where the hash reads one.
	dataset func() *ir.Dataset
	// oneNonce is set by WithOneNonce.
	oneNonce bool
}

// Chain is the steps that hash this header.
func (a *Algorithm) Chain(header []byte) []Step {
	if a.Order != nil {
		return a.Order(header)
	}
	return a.Steps
}

// BenchHeader is a fixed header to measure with. Where the order depends on the job, its chain holds each stage once.
func (a *Algorithm) BenchHeader() []byte {
	header := make([]byte, a.HeaderSize)
	for i := range header {
		header[i] = byte(i)
	}
	header[0] = a.version
	binary.LittleEndian.PutUint64(header[x16DigitsOffset:], 0x0123456789abcdef)
	time := uint32(1823250048) // x16rt hashes it to 16 different digits
	if a.formOf != nil {
		time = 0 // before any schedule starts
	}
	binary.LittleEndian.PutUint32(header[timeOffset:], time)
	return header
}

// A Dialect is a way in which Stratum jobs become headers and shares are submitted.
type Dialect int

// The dialects.
const (
	DialectPlain      Dialect = iota // Bitcoin's
	DialectLBRY                      // a job also has the claim trie's root, which follows the Merkle root in the header
	DialectDecred                    // the coinbase fields hold the header itself, and there is no Merkle step
	DialectSia                       // the header is the parent's id, a 64-bit nonce, the time and a BLAKE2b Merkle root
	DialectHeavy                     // as DialectMjollnir, and a vote and the job's reward follow the nonce
	DialectMjollnir                  // a share's time and nonce are sent as the header's bytes
	DialectPhi2                      // a job may have two more roots, which follow the nonce
	DialectLogin                     // CryptoNote's: a job is a finished header with its target
	DialectWildKeccak                // as DialectLogin, with a nonce of 64 bits and with additions to the scratchpad
	DialectZcash                     // ZIP 301: a job is the header's fields, and a share has a solution
)

// LogsIn reports whether the dialect is CryptoNote's JSON-RPC, and not Stratum V1.
func (d Dialect) LogsIn() bool { return d == DialectLogin || d == DialectWildKeccak }

// SubmitsHeaderBytes reports whether a share's time and nonce are little-endian on the wire, the reverse of the usual.
func (d Dialect) SubmitsHeaderBytes() bool { return d == DialectHeavy || d == DialectMjollnir }
