package device

import (
	"context"
	"encoding/binary"
	"fmt"

	"adit/internal/algo"
	"adit/internal/vectors"
)

// singleHashes are few, since a form without known scans may be very slow. Each checks 32 bits.
const singleHashes = 2

// testSingleHashes takes known answers where the form has them, and else those of its plain definition.
func testSingleHashes(ctx context.Context, s Searcher, a *algo.Algorithm) error {
	rows := a.KnownHashes()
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
			return fmt.Errorf("self-test failed: %w", err)
		}
	}
	return nil
}

// ExpectTop pins down the top word of a header's hash on an idle searcher: it meets that limit, and not the one below.
func ExpectTop(s Searcher, a *algo.Algorithm, row vectors.Pow) error {
	nonce, top := binary.LittleEndian.Uint32(row.Header[a.NonceOffset:]), algo.HashTop(row.Hash)
	for _, limit := range []uint32{top, max(top, 1) - 1} {
		if err := s.Start(Range{Header: row.Header, Dataset: a.Dataset(), Limit: limit, First: nonce, Count: 1}); err != nil {
			return err
		}
		switch result, err := s.Finish(nil); {
		case err != nil:
			return err
		case limit == top && (len(result.Candidates) != 1 || result.Candidates[0] != nonce):
			return fmt.Errorf("missed nonce %d", nonce)
		case limit < top && len(result.Candidates) > 0:
			return fmt.Errorf("nonce %d is not a known hit", nonce)
		}
	}
	return nil
}
