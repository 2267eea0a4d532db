package host

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"adit/internal/algo/chain"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/gpu"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/device/nvidia/cuda/cudatest"
	"adit/internal/diskcache"
)

// drivers are what the test program can serve as a child, by its argument.
var drivers = map[string]func() ([]cuda.Card, error){"emulated": cudatest.InheritedMachine().Cards, "real": cuda.Cards}

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && drivers[os.Args[1]] != nil {
		Serve(drivers[os.Args[1]])
		return
	}
	os.Exit(m.Run())
}

func command(t testing.TB, driver string, m cudatest.Machine) Command {
	return func() (*exec.Cmd, error) {
		cmd := exec.CommandContext(t.Context(), os.Args[0], driver)
		cmd.Env = append(os.Environ(), m.Variable())
		return cmd, nil
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t *testing.T, n int) (cudatest.Machine, []cuda.Card, []device.Device) {
	t.Parallel()
	m := cudatest.NewMachine(t, n)
	cards := must(Cards(command(t, "emulated", m)))
	return m, cards, gpu.Rig(cards, diskcache.Dir{})
}

// search compares a short range's candidates with the CPU's.
func search(s device.Searcher, a *chain.Chain) error {
	r := device.Range{Header: a.Sample(), Limit: 1 << 31, Count: 40}
	if err := s.Start(r); err != nil {
		return err
	}
	result, err := s.Finish()
	if err == nil && !slices.Equal(devicetest.Nonces(result), devicetest.Hash(a, r)) {
		return errors.New("wrong candidates")
	}
	return err
}

func TestOneProcessServesAlgorithmAfterAlgorithm(t *testing.T) {
	m, _, devices := newRig(t, 1)
	for _, name := range []string{"blake2s", "tribus", "skein"} {
		a := devicetest.Chain(t, name)
		s := must(devices[0].Load(a))
		if err := search(s, a); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		for _, part := range must(s.(device.Profiler).Profile(device.Range{Header: a.Sample(), Count: 33})) {
			if part.Time <= 0 || part.Nonces != 33 {
				t.Errorf("%s: %+v", name, part)
			}
		}
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if ids := m.Processes(0); len(ids) != 1 || ids[0] == os.Getpid() {
		t.Errorf("processes %v", ids)
	}
}

func TestALongWriteArrivesWholeOrFails(t *testing.T) {
	_, cards, _ := newRig(t, 1)
	ctx := must(cards[0].Open())
	words, back := make([]uint32, 2*chunkWords+1), make([]uint32, 2*chunkWords+1)
	for i := range words {
		words[i] = uint32(i) * 0x9e3779b9
	}
	at := must(ctx.Allocate(len(words)))
	if err := errors.Join(ctx.Write(at, words), ctx.Read(back, at)); err != nil || !slices.Equal(back, words) {
		t.Errorf("it came back changed: %v", err)
	}
	if err := ctx.Write(must(ctx.Allocate(1)), words); err == nil || !strings.Contains(err.Error(), "0x200000004 is") {
		t.Errorf("got %v, want the error of the first piece", err)
	}
}

func TestCompilationsSideBySideGetTheirOwnImages(t *testing.T) {
	_, cards, _ := newRig(t, 1)
	ctx := must(cards[0].Open())
	var compiling sync.WaitGroup
	for i := range 50 {
		compiling.Go(func() {
			text := strings.Repeat("ptx", 1+1000*i)
			if image, err := ctx.Compile(text); err != nil || string(image) != text {
				t.Errorf("%d bytes became %d: %v", len(text), len(image), err)
			}
		})
	}
	compiling.Wait()
}

func TestAFaultCostsOnlyItsOwnCardANewProcess(t *testing.T) {
	for fault, want := range map[cudatest.Fault]string{
		"700": "CUDA error 700", "702": "CUDA error 702", "715": "CUDA error 715", "716": "CUDA error 716", "719": "CUDA error 719",
		"2":            "CUDA error 2 ",
		cudatest.Crash: "the driver's process ended (exit status 2) SIGSEGV: segmentation violation",
		cudatest.Hang:  "since it hung",
	} {
		t.Run(string(fault), func(t *testing.T) {
			m, _, devices := newRig(t, 2)
			a := devicetest.Chain(t, "blake2s")
			for bad := range devices {
				struck, neighbour := must(devices[bad].Load(a)), must(devices[1-bad].Load(a))
				m.Once(t, bad, fault)
				failed := make(chan error)
				go func() { failed <- search(struck, a) }()
				if isolated := devices[bad].(device.Isolated); fault == cudatest.Hang {
					for m.Armed(bad) || isolated.Responsive() {
						time.Sleep(10 * time.Millisecond)
					}
					isolated.Interrupt()
				}
				if err := <-failed; err == nil || !strings.Contains(err.Error(), want) || device.Crashed(err) != (fault != "2") {
					t.Errorf("card %d: got %v", bad, err)
				}
				if err := struck.Close(); err != nil {
					t.Error(err)
				}
				if fault == "2" { // which leaves the context usable, so only the miner's reset replaces it
					if err := devices[bad].Reset(); err != nil {
						t.Error(err)
					}
				}
				struck = must(devices[bad].Load(a))
				if err := errors.Join(search(struck, a), search(neighbour, a), struck.Close(), neighbour.Close()); err != nil {
					t.Errorf("after card %d failed: %v", bad, err)
				}
			}
			if len(m.Processes(0)) != 2 || len(m.Processes(1)) != 2 {
				t.Errorf("processes %v and %v, want two each", m.Processes(0), m.Processes(1))
			}
		})
	}
}

func TestNoDriverIsKnownForWhatItIs(t *testing.T) {
	if _, err := Cards(command(t, "emulated", "")); !errors.Is(err, cuda.ErrNoDriver) {
		t.Error(err)
	}
}

func TestARealCardIsFoundAgainByItsUUID(t *testing.T) {
	cards, err := Cards(command(t, "real", ""))
	if errors.Is(err, cuda.ErrNoDriver) {
		t.Skip("this needs an NVIDIA GPU")
	}
	last := must(cards, err)[len(cards)-1].(*card)
	last.idle, last.variables = nil, onlyCard(last.properties)
	for range 2 {
		began := time.Now()
		s := must(device.Open(t.Context(), gpu.New(0, last), devicetest.Chain(t, "blake2s")))
		t.Logf("a new process passed its self-test after %v", time.Since(began))
		if seen := must(last.busy[0].do(last.busy[0].send, Call{Method: list})).Cards; len(seen) != 1 || seen[0] != last.properties {
			t.Errorf("it sees %+v, want only %+v", seen, last.properties)
		}
		last.Interrupt() // the card is idle
		_ = s.Close()
	}
}

// The slots of a resumable kernel queue and wait from goroutines of their own.
func TestAStreamKeepsItsOrderBesideOthers(t *testing.T) {
	_, cards, _ := newRig(t, 1)
	ctx := must(cards[0].Open())
	defer ctx.Close()
	var streams []cuda.Stream
	for range 8 {
		streams = append(streams, must(ctx.NewStream()))
	}
	var running sync.WaitGroup
	for _, stream := range streams {
		word := must(ctx.Allocate(1))
		running.Go(func() {
			for range 500 {
				err := errors.Join(ctx.Write(word, []uint32{1}), ctx.Zero(stream, word, 1))
				runtime.Gosched()
				fetched := must(ctx.Fetch(stream, word, 1))
				if err := errors.Join(err, ctx.Wait(stream)); err != nil || fetched[0] != 0 {
					t.Errorf("the fetch overtook the clearing: %v", err)
					return
				}
			}
		})
	}
	running.Wait()
}
