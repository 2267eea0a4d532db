// Package vectors reads the known answers, none of which comes from our own code. README.md says where they do
// come from. The linker leaves out each file that a program does not read.
package vectors

import (
	_ "embed"
	"encoding/hex"
	"strconv"
	"strings"
)

var (
	//go:embed primitives.tsv
	primitivesFile string
	//go:embed pow.tsv
	powFile string
	//go:embed blocks.tsv
	blocksFile string
	//go:embed scan.tsv
	scanFile string
	//go:embed dataset.tsv
	datasetFile string
	//go:embed epochs.tsv
	epochsFile string
	//go:embed merkle.tsv
	merkleFile string
)

// A Digest is what a primitive makes of one input.
type Digest struct{ Input, Digest []byte }

// Digests lists the known answers of a primitive.
func Digests(primitive string) []Digest {
	return read(primitivesFile, primitive, func(f []string) Digest { return Digest{unhex(f[0]), unhex(f[1])} })
}

// A Pow is a header and its proof-of-work hash.
type Pow struct {
	Header []byte
	Hash   [32]byte
}

// Pows lists the random headers of an algorithm.
func Pows(algorithm string) []Pow { return read(powFile, algorithm, parsePow) }

func parsePow(f []string) Pow { return Pow{unhex(f[0]), unhex32(f[1])} }

// A Block is a header from a coin's main net.
type Block struct {
	Pow
	Coin, Height string
}

// Blocks lists the real headers of an algorithm. Not every algorithm has one.
func Blocks(algorithm string) []Block {
	return read(blocksFile, algorithm, func(f []string) Block { return Block{parsePow(f[2:]), f[0], f[1]} })
}

// A DatasetPow is a Pow of an algorithm whose devices make a dataset.
type DatasetPow struct {
	Pow
	Height uint64
	Mix    []byte // the mix digest, if a share has one
}

// DatasetPows lists those of an algorithm. Each epoch among them takes seconds to prepare.
func DatasetPows(algorithm string) []DatasetPow {
	return read(datasetFile, algorithm, func(f []string) DatasetPow {
		return DatasetPow{parsePow(f[1:]), uint64(decimal("0" + f[0])), unhex(f[3])}
	})
}

// An Epoch has a seed, a cache of 64-byte items and a dataset of 128-byte items.
type Epoch struct {
	Number, CacheItems, DatasetItems uint32
	Seed                             [32]byte
}

// Epochs lists those that an algorithm's DatasetPows touch.
func Epochs(algorithm string) []Epoch {
	return read(epochsFile, algorithm, func(f []string) Epoch { return Epoch{decimal(f[0]), decimal(f[2]), decimal(f[3]), unhex32(f[1])} })
}

// A Scan is a range of nonces, with all those that meet a target.
type Scan struct {
	Header       []byte
	First, Count uint32
	Target       string // 64 big-endian hex digits
	Nonces       []uint32
}

// Scans lists the exact nonce sets of an algorithm.
func Scans(algorithm string) []Scan {
	return read(scanFile, algorithm, func(f []string) Scan {
		return Scan{unhex(f[0]), decimal(f[1]), decimal(f[2]), f[3], list(f[4], decimal)}
	})
}

// A Merkle is a coinbase, its branches and their root.
type Merkle struct {
	Coinbase []byte
	Branches [][32]byte
	Root     [32]byte
}

// Merkles lists the known roots of an algorithm. Each Merkle rule has them under one or two algorithms.
func Merkles(algorithm string) []Merkle {
	return read(merkleFile, algorithm, func(f []string) Merkle {
		return Merkle{unhex(f[0]), list(f[1], unhex32), unhex32(f[2])}
	})
}

// read parses the other fields of each row whose first field is name.
func read[Row any](file, name string, parse func(fields []string) Row) (rows []Row) {
	for line := range strings.Lines(file) {
		if rest, ok := strings.CutPrefix(line, name+"\t"); ok {
			rows = append(rows, parse(strings.Split(strings.TrimRight(rest, "\r\n"), "\t")))
		}
	}
	return rows
}

func list[Item any](field string, parse func(string) Item) (items []Item) {
	for item := range strings.FieldsFuncSeq(field, func(r rune) bool { return r == ',' }) {
		items = append(items, parse(item))
	}
	return items
}

func unhex(field string) []byte { return must(hex.DecodeString(field)) }

func unhex32(field string) [32]byte { return [32]byte(unhex(field)) }

func decimal(field string) uint32 { return uint32(must(strconv.ParseUint(field, 10, 32))) }

// must panics, because the files are a part of the program.
func must[T any](value T, err error) T {
	if err != nil {
		panic("vectors: " + err.Error())
	}
	return value
}
