package gpu_test

import (
	"errors"
	"strings"
	"testing"

	"adit/internal/algo"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/gpu"
	"adit/internal/work"
)

// A builder mines Ergo, whose dataset changes at every height, and counts the launches of its card.
type builder struct {
	*testing.T
	*gpu.Device
	algorithm *algo.Algorithm
	searcher  device.Searcher
	launches  int
}

const builtBytes = 1 << 10

// newBuilder has a card with room for so many datasets.
func newBuilder(t *testing.T, datasets uint64) *builder {
	const forTheDriver, forCandidates = 32 << 20, 2 * (16<<10 + 8)
	card := emulated(2)
	card.MemoryBytes = forTheDriver + forCandidates + datasets*builtBytes + builtBytes/2
	b := &builder{T: t, Device: gpu.New(0, card), algorithm: devicetest.Algorithm(t, "autolykos2").Shrunk(builtBytes)}
	card.Fault = func() error { b.launches++; return nil }
	b.searcher = devicetest.Searcher(t, b.Device, b.algorithm.Usual())
	return b
}

func (b *builder) header(height uint64) work.Header {
	return work.Header{Bytes: b.algorithm.Sample().Bytes, Height: height}
}

// mine reports whether that took any launch but the hash's own.
func (b *builder) mine(height uint64) (built bool) {
	b.Helper()
	b.launches = 0
	expectAsOnTheCPU(b.T, b.searcher, b.algorithm.Usual(), b.header(height), 8)
	return b.launches > 1
}

func (b *builder) expectBuilds(heights []uint64, want string) {
	b.Helper()
	var got strings.Builder
	for _, height := range heights {
		got.WriteString(map[bool]string{true: "B", false: "."}[b.mine(height)])
	}
	if got.String() != want {
		b.Errorf("heights %d were built as %s, want %s", heights, &got, want)
	}
}

func TestAReorganisationRebuildsNothingThatIsHeld(t *testing.T) {
	t.Parallel()
	newBuilder(t, 9).expectBuilds([]uint64{1, 2, 1, 3, 2, 4, 3, 1}, "BB.B.B.B")
}

func TestTheOldestDatasetMakesRoom(t *testing.T) {
	t.Parallel()
	b := newBuilder(t, 1)
	b.mine(1) // both slots now have their buffers
	b.expectBuilds([]uint64{1, 2, 2, 1}, ".B.B")
}

func TestTheNextDatasetIsBuiltWhileHashingIfItFits(t *testing.T) {
	t.Parallel()
	for room, want := range map[uint64]bool{1: false, 2: true} {
		b := newBuilder(t, room)
		b.expectBuilds([]uint64{1, 1}, "B.")
		b.Prepare(b.algorithm.Usual(), b.header(2))
		b.expectBuilds([]uint64{1, 1}, "..") // the emulator runs the build's stream only when that is waited for
		b.mine(2)
		if held := !b.mine(1); held != want {
			t.Errorf("with room for %d, the first is still held: %v", room, held)
		}
	}
}

func TestACardThatIsTooSmallSaysWhatItNeeds(t *testing.T) {
	a, card := devicetest.Algorithm(t, "autolykos2"), emulated(2)
	_, _, err := device.NewSetup(a.Usual(), a.Sample()).Open(t.Context(), gpu.New(0, card))
	// 250,545,015 entries of 32 bytes, and 32 MiB for the driver.
	if !errors.Is(err, device.ErrTooSmall) || !strings.Contains(err.Error(), "needs 7678 MiB") {
		t.Errorf("got %v", err)
	}
}
