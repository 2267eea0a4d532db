// Package cryptonote is the family of coins whose header is a blob: it holds numbers of varying length, and starts
// with a version that may pick the hash.
package cryptonote

import (
	"fmt"
	"slices"

	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/work"
)

const (
	mostBlob = 128
	// AnyVersion ends the era of a coin that has only one.
	AnyVersion = 255
)

// A Hash is one hash of blobs. Its HeaderSize is the least.
type Hash struct {
	family.Spec
	Steps   []chain.Step
	Dataset chain.DatasetSource
}

// An Era is the hash of the blobs up to a version.
type Era struct {
	LastVersion byte
	*Hash
}

// A Coin is a family.Family, with a chain for each hash and each size of blob.
type Coin struct {
	Name string
	Eras []Era // oldest first

	chains family.Cache[shape, *chain.Chain]
}

type shape struct {
	*Hash
	size int
}

func (c *Coin) newest() Era { return c.Eras[len(c.Eras)-1] }

// Program implements family.Family.
func (c *Coin) Program(h work.Header) (family.Program, error) {
	blob, newest := h.Bytes, c.newest()
	if len(blob) < newest.HeaderSize || len(blob) > mostBlob {
		return nil, fmt.Errorf("a %s blob has %d to %d bytes, not %d", c.Name, newest.HeaderSize, mostBlob, len(blob))
	}
	era := slices.IndexFunc(c.Eras, func(e Era) bool { return blob[0] <= e.LastVersion })
	if era < 0 {
		return nil, fmt.Errorf("a %s blob of version %d needs a later hash, which adit lacks; it knows those up to version %d", c.Name, blob[0], newest.LastVersion)
	}
	s := shape{c.Eras[era].Hash, len(blob)}
	return c.chains.Get(s, func() *chain.Chain {
		spec := s.Spec
		spec.Name, spec.HeaderSize, spec.Vectors = fmt.Sprintf("%s/%d", s.Name, s.size), s.size, c.Name
		if s == (shape{newest.Hash, newest.HeaderSize}) {
			spec.Name = c.Name
		}
		return &chain.Chain{Spec: spec, Steps: s.Steps, Dataset: s.Dataset}
	}), nil
}

// Sample is a blob of the last era, at the least size.
func (c *Coin) Sample() work.Header {
	h := c.newest().SampleHeader()
	h.Bytes[0] = c.newest().LastVersion
	if source := c.newest().Dataset; source != nil {
		source.Sample(&h)
	}
	return h
}
