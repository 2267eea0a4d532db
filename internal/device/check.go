package device

import (
	"errors"
	"fmt"
	"slices"

	"adit/internal/algo/family"
	"adit/internal/compiler/scalar"
	"adit/internal/work"
)

// ErrInvalid marks a candidate that the device should not have reported.
var ErrInvalid = errors.New("does not validate on CPU")

// Rehash computes a candidate's hash and proof from the program's plain definition, for the caller to compare with the whole
// target. A hash that passes the range's limit but not the target is a near miss; one that does not even pass the
// limit is the device's fault, and ErrInvalid. So is a bad proof.
func Rehash(p family.Program, r Range, c work.Candidate) (work.Share, error) {
	hash, proof, err := p.Verify(scalar.Native, p.Info().Complete(r.Header, c))
	if errors.Is(err, family.ErrBadProof) || err == nil && work.HashTop(hash) > r.Limit {
		err = fmt.Errorf("result for %08x %w", c.Nonce, ErrInvalid)
	}
	return work.Share{Candidate: work.Candidate{Nonce: c.Nonce, Proof: proof}, Hash: hash}, err
}

// checkCandidates sorts them, and looks for the faults that would make a duplicate share, which rehashing cannot tell.
func (r Range) checkCandidates(candidates []work.Candidate) error {
	slices.SortFunc(candidates, work.Candidate.Compare)
	for i, c := range candidates {
		switch {
		case c.Nonce-r.First >= r.Count:
			return fmt.Errorf("nonce %08x was reported outside its range", c.Nonce)
		case i > 0 && c.Compare(candidates[i-1]) == 0:
			return fmt.Errorf("nonce %08x was reported twice", c.Nonce)
		}
	}
	return nil
}
