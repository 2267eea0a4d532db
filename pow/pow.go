// Package pow hashes and verifies block headers by the name of their proof-of-work algorithm, as a pool or a node
// needs to. It runs the same definitions that adit mines with. Everything in it is safe for concurrent use.
//
// A header is its bytes as they are in the block. Names are ccminer's, in any case, and aliases work too,
// as do names with a parameter, such as scrypt:10. An equihash header has 1,487 bytes, since it ends in its solution.
// wildkeccak is hashed through a [Scratchpad]. A scrypt-jane header's time sets its cost, up to 1 GiB and several
// seconds, so check a stranger's time before hashing. kawpow and the others that depend on the block's height are
// hashed by [SumAt].
//
// An algorithm's first few headers are hashed one by one, with scalar code that starts at once. Then it is compiled to
// vector code in the background, which takes up to a few seconds. Headers that are too few to gain from that
// still go one by one, in the memory of one hash. Without executable memory, or on neither x86-64 nor ARM64, all
// are interpreted.
package pow

import (
	"adit/internal/algo"
	"adit/internal/work"
)

// Algorithms lists the names of the algorithms, sorted and without aliases.
func Algorithms() []string {
	var names []string
	for _, a := range algo.All() {
		names = append(names, a.Name)
	}
	return names
}

// A Hash is a proof-of-work hash, which is read as a little-endian number.
type Hash [32]byte

// String is the hash as a block explorer prints it: big-endian hex, so that a good one starts with zeros.
func (h Hash) String() string { return Target(h).String() }

// Sum hashes a header. It fails if the algorithm is unknown, or the header has the wrong length, asks for too
// much memory or holds an invalid Equihash solution.
func Sum(algorithm string, header []byte) (Hash, error) {
	return only(SumAll(algorithm, [][]byte{header}))
}

func only(hashes []Hash, err error) (Hash, error) {
	if err != nil {
		return Hash{}, err
	}
	return hashes[0], nil
}

// SumAll hashes many headers on the calling thread, at a small fraction of Sum's cost for each: they share vector
// registers. Where the header decides the order of the stages, that holds for neighbours with the same order.
func SumAll(algorithm string, headers [][]byte) ([]Hash, error) {
	return sumAll(algorithm, nil, headers)
}

func sumAll(algorithm string, dataset work.Dataset, headers [][]byte) ([]Hash, error) {
	a, err := algo.Lookup(algorithm)
	if err != nil {
		return nil, err
	}
	if dataset == nil && a.Sample().Dataset != nil {
		return nil, ErrNoScratchpad
	}
	if a.UsesHeight() {
		return nil, ErrNoHeight
	}
	byHeader := make([]*hasher, len(headers))
	for i, header := range headers {
		program, err := a.Program(work.Header{Bytes: header})
		if err != nil {
			return nil, err
		}
		byHeader[i] = hasherOf(program)
	}
	hashes := make([]Hash, 0, len(headers))
	for first, end := 0, 0; first < len(headers); first = end {
		for end < len(headers) && byHeader[end] == byHeader[first] {
			end++
		}
		sums, err := byHeader[first].hash(dataset, headers[first:end])
		if err != nil {
			return nil, err
		}
		for _, sum := range sums {
			hashes = append(hashes, sum)
		}
	}
	return hashes, nil
}

// Prepare compiles the algorithm now, so that the next call is already fast. It changes no result. Where the
// header decides the size or the cost, the other programs are still compiled as they come. It makes no epoch's cache.
func Prepare(algorithm string) error {
	a, err := algo.Lookup(algorithm)
	if err != nil {
		return err
	}
	hasherOf(a.Usual()).compile()
	return nil
}

// Verify reports whether a header's hash meets the target. It fails where Sum does.
func Verify(algorithm string, header []byte, target Target) (bool, error) {
	hash, err := Sum(algorithm, header)
	return err == nil && target.MetBy(hash), err
}
