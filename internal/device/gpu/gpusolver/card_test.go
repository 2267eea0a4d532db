package gpusolver

import (
	"errors"
	"flag"
	"fmt"
	"runtime"
	"testing"

	"golang.org/x/sync/errgroup"

	"adit/internal/algo/equihash"
	"adit/internal/algo/equihash/equihashtest"
	"adit/internal/compiler/scalar"
	"adit/internal/device/nvidia/cuda"
)

var yieldNonces = flag.Int("nonces", 4096, "how many nonces a real card's yield is measured over")

// onRealCard runs a test with all of the card's shared memory, and with as little as the oldest card has.
func onRealCard(t *testing.T, test func(t *testing.T, s equihash.Solver)) {
	cards, err := cuda.Cards()
	if errors.Is(err, cuda.ErrNoDriver) {
		t.Skip("this needs an NVIDIA GPU")
	} else if err != nil {
		t.Fatal(err)
	}
	target := targetOf(cards[0])
	for _, target.SharedBytes = range []int{target.SharedBytes, 48 << 10} {
		t.Run(fmt.Sprintf("%dKiB", target.SharedBytes>>10), func(t *testing.T) { test(t, open(t, cards[0], target)) })
	}
}

func TestRealCardFindsRealBlocks(t *testing.T) {
	onRealCard(t, func(t *testing.T, s equihash.Solver) {
		for coin, block := range equihashtest.Blocks() {
			t.Run(coin, func(t *testing.T) { equihashtest.ExpectBlock(t, s, block) })
		}
	})
}

// A solver that lost nothing would find about 1.88 solutions for each nonce.
func TestRealCardLosesFewSolutions(t *testing.T) {
	onRealCard(t, func(t *testing.T, s equihash.Solver) {
		header := someHeader()
		solutions := equihashtest.Solve(t, s, header, 0, uint32(*yieldNonces))
		var checking errgroup.Group
		checking.SetLimit(runtime.GOMAXPROCS(0))
		for _, solution := range solutions {
			checking.Go(func() error { return equihash.Zcash.Verify(scalar.Native, equihashtest.Block(header, solution)) })
		}
		if err := checking.Wait(); err != nil {
			t.Error(err)
		}
		yield := float64(len(solutions)) / float64(*yieldNonces)
		if t.Logf("%d solutions: %.3f for each nonce", len(solutions), yield); yield < 1.8 {
			t.Error("that is too few")
		}
	})
}
