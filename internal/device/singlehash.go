package device

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"adit/internal/algo"
	"adit/internal/algo/vectors"
)

// testSingleHashes takes known answers where the form has them, and else those of its plain definition.
func testSingleHashes(ctx context.Context, s Searcher, a *algo.Algorithm) error {
	rows, singleHashes := a.KnownHashes(), 2 // each checks 32 bits
	if a.Slow {
		singleHashes = 1
	}
	for len(rows) < singleHashes {
		header := a.BenchHeader()
		binary.LittleEndian.PutUint32(header[a.NonceOffset:], ^uint32(len(rows)))
		hash, err := a.Hash(header)
		if err != nil {
			return err
		}
		rows = append(rows, vectors.Pow{Header: header, Hash: hash})
	}
	for _, row := range rows[:singleHashes] {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := ExpectTop(s, a, row); err != nil {
			return selfTestError(err)
		}
	}
	return nil
}

// ExpectTop pins down the top word of a header's hash on an idle searcher: it meets that limit, and not the one below.
func ExpectTop(s Searcher, a *algo.Algorithm, row vectors.Pow) error {
	nonce, top := binary.LittleEndian.Uint32(row.Header[a.NonceOffset:]), algo.HashTop(row.Hash)
	limits := []uint32{top, max(top, 1) - 1}
	for _, limit := range limits { // side by side, as a hash may take seconds
		if err := s.Start(Range{Header: row.Header, Dataset: a.Dataset(), Limit: limit, First: nonce, Count: 1}); err != nil {
			return err
		}
	}
	var faults []error
	for _, limit := range limits {
		switch result, err := s.Finish(nil); {
		case err != nil:
			return err
		case limit == top && (len(result.Candidates) != 1 || result.Candidates[0] != nonce):
			faults = append(faults, fmt.Errorf("missed nonce %d", nonce))
		case limit < top && len(result.Candidates) > 0:
			faults = append(faults, fmt.Errorf("nonce %d is not a known hit", nonce))
		}
	}
	return errors.Join(faults...)
}
