package solo

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"adit/internal/algo"
	"adit/internal/compiler/scalar"
	"adit/internal/work"
)

const (
	// lookBack is enough blocks to find a few of each algorithm on a chain that has several.
	lookBack = 60

	// checkTimeout bounds each of the two steps: rehashing the blocks, and finding the algorithm that made them.
	checkTimeout = 5 * time.Second

	// The version's bits that mark merged mining, and on most chains of several algorithms the block's own.
	kindBits = 0x7f00

	// A block with a difficulty further than this factor from the work's may be of another kind that has no mark.
	maxDifficultyRatio = 32

	// Hashes prove an algorithm if another would meet their targets only once in so many times. It takes more to name
	// one of all the algorithms, since that luck has many tries.
	proof       = 1 << 12
	namingProof = 1 << 19

	// minMisses are the blocks that it takes to rule an algorithm out, unless another is proved.
	minMisses = 3
)

// checkAlgorithm rehashes the chain's latest blocks of the work's own kind. It objects only on evidence: a node that
// shows no such block is mined.
func (s *session) checkAlgorithm(ctx context.Context, w *blockWork) error {
	rehashing, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	var tried []*chainBlock
	// evidence is a likelihood ratio: that every second block is of this algorithm, against that none is.
	misses, evidence := 0, 1.0
	for id, left := &w.previous, lookBack; id != nil && left > 0; left-- {
		b := s.lookUp(rehashing, *id)
		if b == nil {
			break
		}
		id = b.Previous
		if !b.minedLike(w) {
			continue
		}
		met, err := meets(rehashing, s.Algorithm, b)
		if err != nil {
			break
		}
		tried = append(tried, b)
		if !met {
			misses, evidence = misses+1, evidence/2
			continue
		}
		evidence *= (b.odds() + 1) / 2
		if max(evidence, b.odds()) >= proof {
			return nil
		}
	}
	if misses == 0 {
		return nil
	}

	advice := "check -a"
	if names := fitting(ctx, tried); names != nil {
		advice = "they fit -a " + strings.Join(names, " or ")
	} else if misses < minMisses {
		return nil
	}
	return fmt.Errorf("%w: its chain is not mined with %s, by which %d of %d recent blocks miss their target; %s",
		work.ErrUnusable, s.Algorithm.Name, misses, len(tried), advice)
}

// minedLike leaves out the genesis block, which coins often inherit, and blocks of stake, whose nonce is 0.
func (b *chainBlock) minedLike(w *blockWork) bool {
	ratio := b.bits().Difficulty() / w.bits.Difficulty()
	return b.Previous != nil && b.Nonce != 0 && !strings.Contains(b.Flags, "proof-of-stake") &&
		(uint32(b.Version)^binary.LittleEndian.Uint32(w.header(0)))&kindBits == 0 && max(ratio, 1/ratio) <= maxDifficultyRatio
}

// odds are against a random hash meeting the block's target.
func (b *chainBlock) odds() float64 { return math.Ldexp(b.bits().Difficulty(), 32) }

// meets returns an error only when ctx ends.
func meets(ctx context.Context, a *algo.Algorithm, b *chainBlock) (bool, error) {
	sum, _, err := rehash(ctx, a, work.Header{Bytes: b.header()})
	return err == nil && b.bits().MetBy(sum), ctx.Err()
}

// rehash does not wait for a hash beyond ctx, since some take many seconds.
func rehash(ctx context.Context, a *algo.Algorithm, h work.Header) ([32]byte, []byte, error) {
	program, err := a.Program(h)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return [32]byte{}, nil, err
	}
	var sum [32]byte
	var proof []byte
	done := make(chan struct{})
	go func() {
		defer close(done)
		sum, proof, err = program.Verify(scalar.Native, h)
	}()
	select {
	case <-done:
		return sum, proof, err
	case <-ctx.Done():
		return [32]byte{}, nil, ctx.Err()
	}
}

// fitting names the quick algorithms that the blocks prove.
func fitting(ctx context.Context, blocks []*chainBlock) (names []string) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	odds := 1.0
	enough := slices.IndexFunc(blocks, func(b *chainBlock) bool {
		odds *= b.odds()
		return odds >= namingProof
	})
	if enough < 0 {
		return nil
	}
	blocks = blocks[:enough+1]
	for _, a := range algo.All() {
		p, err := a.Program(work.Header{Bytes: blocks[0].header()})
		if err != nil || p.Info().Slow || !hasBitcoinsHeader(a) {
			continue
		}
		if !slices.ContainsFunc(blocks, func(b *chainBlock) bool {
			met, _ := meets(ctx, a, b)
			return !met
		}) {
			names = append(names, a.Name)
		}
	}
	return names
}
