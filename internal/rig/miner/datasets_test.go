package miner_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"adit/internal/algo"
	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/algo/hash"
	"adit/internal/compiler/ir"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/gpu"
	"adit/internal/device/nvidia/cuda/cudatest"
	"adit/internal/report"
	"adit/internal/rig/miner"
	"adit/internal/rig/status"
	"adit/internal/testenv"
	"adit/internal/work"
)

// toy is a generated family whose hash is quick on the host. It has a program for each block, and a dataset of
// 1 GiB more for each 100.
type toy struct {
	chains family.Cache[uint64, *chain.Chain]
}

var toyGenerator = &ir.Generator{EntryWords: 1 << 18}

func (f *toy) Program(h work.Header) (family.Program, error) {
	if h.Height > 1e6 {
		return nil, errors.New("no such block")
	}
	return f.chains.Get(h.Height, func() *chain.Chain {
		spec := family.Spec{Name: "toy", HeaderSize: 80, NonceOffset: 76}
		return &chain.Chain{Spec: spec, Steps: []chain.Step{chain.Apply("toy", hash.BLAKE2s)}, Dataset: toyEpochs{}, Generator: toyGenerator}
	}), nil
}

func (f *toy) Sample() work.Header { return work.Header{Bytes: make([]byte, 80), Height: 9999} }
func (f *toy) Next(h work.Header) []work.Header {
	return []work.Header{{Bytes: h.Bytes, Height: h.Height + 1}}
}
func (f *toy) Small(uint64) family.Family { return f }

type toyEpochs struct{}

func (toyEpochs) Sample(h *work.Header) { h.Height = 9999 }

func (toyEpochs) For(h work.Header) *ir.Dataset {
	epoch := uint32(h.Height / 100)
	return &ir.Dataset{Recipe: &ir.Recipe{
		Name: fmt.Sprint("toy epoch ", epoch), Generator: toyGenerator, Entries: (epoch + 1) << 10, Source: func() *ir.Dataset { return nil },
	}}
}

// blockJob is a testJob at a height.
type blockJob struct {
	*testJob
	height uint64
}

func (j blockJob) Header(roll uint64) (work.Header, bool) {
	h, ok := j.testJob.Header(roll)
	h.Height = j.height
	return h, ok
}

func startToy(t *testing.T, limit time.Duration, fakes ...*devicetest.Fake) *rig {
	return startWith(t, miner.Config{Algorithm: &algo.Algorithm{Name: "toy", Family: new(toy)}, TimeLimit: limit}, 0, fakes...)
}

// offerBlock offers a clean job at a height, and lets the time pass.
func (r *rig) offerBlock(height uint64, job *testJob, lasts time.Duration) {
	if r.job != nil {
		r.job.void.Store(true)
	}
	r.job, job.arrived = job, time.Now()
	r.Offer(r.Algorithm, blockJob{job, height})
	time.Sleep(lasts)
}

func (r *rig) checkCondition(t *testing.T, want string) {
	t.Helper()
	if got := r.snapshot().Assess().String(); got != want {
		t.Errorf("the rig is %q, want %q", got, want)
	}
}

func (r *rig) snapshot() status.Snapshot {
	return status.Snapshot{Devices: r.DeviceStats(), Pools: []status.Pool{{State: status.PoolMining}}}
}

// notices are the log's lines, but for those of debugging and the rates.
func (r *rig) notices() (lines []string) {
	for line := range strings.Lines(r.notes.String()) {
		_, text, _ := strings.Cut(strings.TrimSpace(line), "] ")
		lines = append(lines, text)
	}
	return lines
}

func fastCard() *devicetest.Fake {
	return &devicetest.Fake{Rate: 160e6, Datasets: &devicetest.Datasets{Build: 2 * time.Second, Compile: 500 * time.Millisecond, Load: 10 * time.Millisecond}}
}

func TestANewProgramAtEachBlockCostsNextToNothing(t *testing.T) {
	bubble(t, "", func(t *testing.T) {
		card := fastCard()
		r := startToy(t, 50*time.Second, card)
		r.checkCondition(t, "not earning: GPU #0 is waiting for a job")
		r.offerBlock(110, &testJob{}, time.Second)
		r.checkCondition(t, "starting: GPU #0 is loading (building toy epoch 1, 2.00 GiB)")
		time.Sleep(4 * time.Second)
		for block := range uint64(9) {
			for range 2 { // a pool repeats a block, with new transactions
				r.offerBlock(111+block, &testJob{}, 0)
				for range 500 {
					time.Sleep(5 * time.Millisecond)
					r.checkDevice(t, 0, status.DeviceHashing, card.Rate)
				}
			}
		}
		if share := r.finish(t).MeanRate() / card.Rate; share < 0.995 {
			t.Errorf("%.2f%% of the card's rate", 100*share)
		}
		if small := slices.DeleteFunc(card.Ranges, func(r device.Range) bool { return r.Count > 1e6 }); len(small) > 12 {
			t.Errorf("%d small ranges: the pace starts again", len(small))
		}
		built, prepared := card.Datasets.Built(), card.Datasets.Prepared()
		if fmt.Sprint(built, prepared) != "[toy epoch 1] [111 112 113 114 115 116 117 118 119 120]" {
			t.Errorf("it built %v and prepared %v", built, prepared)
		}
		want := []string{
			"1 miner thread started, using 'toy' algorithm.", "GPU #0: toy epoch 1, 2.00 GiB, is ready after 2.51 s",
			"GPU #0: Fake Card (no hardware) passed its self-test", "Time limit of 50 s reached",
		}
		if !slices.Equal(r.notices(), want) {
			t.Errorf("the log has %q", r.notices())
		}
	})
}

func TestANewEpoch(t *testing.T) {
	bubble(t, "that was built ahead costs no hashing, nor does going back", func(t *testing.T) {
		card := fastCard()
		card.Datasets.Ahead = true
		r := startToy(t, 13*time.Second, card)
		for _, height := range []uint64{199, 200, 199} {
			r.offerBlock(height, &testJob{}, 5200*time.Millisecond)
		}
		if share := r.finish(t).MeanRate() / card.Rate; share < 0.99 || len(card.Datasets.Built()) != 2 {
			t.Errorf("%.2f%% of the card's rate; it built %v", 100*share, card.Datasets.Built())
		}
		r.checkLog(t, "GPU #0: toy epoch 2, 3.00 GiB, is ready after 0.01 s")
	})

	bubble(t, "that takes minutes is no hang and no fault of the pool's", func(t *testing.T) {
		card := &devicetest.Fake{Rate: slow, Datasets: &devicetest.Datasets{Build: 4 * time.Minute}, Waiting: func() bool { return true }}
		r := startToy(t, 5*time.Minute, card)
		r.offerBlock(199, &testJob{}, 4*time.Minute+time.Second)
		full := r.DeviceStats()[0].RangeSize
		r.offerBlock(200, &testJob{}, 3*time.Minute)
		r.checkCondition(t, "starting: GPU #0 is loading (building toy epoch 2, 3.00 GiB)")
		if r.snapshot().Idle() {
			t.Error("the pool is told that its jobs leave nothing to hash")
		}
		time.Sleep(time.Minute + 25*time.Millisecond)
		if d := r.DeviceStats()[0]; d.State != status.DeviceHashing || d.Faults > 0 || d.RangeSize < full*9/10 {
			t.Errorf("%+v; ranges had %d nonces", d, full)
		}
		r.finish(t)
	})

	bubble(t, "is not built by a card that is too hot", func(t *testing.T) {
		card := fastCard()
		r := startToy(t, 15*time.Second, card)
		r.offerBlock(199, &testJob{}, 4*time.Second)
		r.SetPaused("0", "too hot")
		r.offerBlock(200, &testJob{}, 4*time.Second)
		r.offerBlock(300, &testJob{}, time.Second)
		r.checkCondition(t, "paused: GPU #0 is paused (too hot)")
		r.SetPaused("0", "")
		if r.finish(t); fmt.Sprint(card.Datasets.Built()) != "[toy epoch 1 toy epoch 3]" {
			t.Errorf("it built %v", card.Datasets.Built())
		}
	})

	bubble(t, "whose driver stops answering is a hang", func(t *testing.T) {
		f := &fault{call: devicetest.Start, strike: hang(t)}
		f.left.Store(1)
		r := startToy(t, time.Second, &devicetest.Fake{Rate: slow, Before: f.before})
		r.offerBlock(1, &testJob{}, 0)
		r.finish(t)
		r.checkLog(t, "GPU #0 failed, and restarts in 1 s: it hangs")
	})
}

func TestACardThatIsTooSmallWaitsForAnotherAlgorithm(t *testing.T) {
	bubble(t, "", func(t *testing.T) {
		small := &devicetest.Fake{Rate: slow, Datasets: &devicetest.Datasets{Room: 2 << 30}}
		r := startToy(t, 70*time.Second, small, &devicetest.Fake{Rate: slow})
		for height := range uint64(4) {
			r.offerBlock(199+height, &testJob{}, 15*time.Second)
		}
		r.checkCondition(t, "degraded: GPU #0 is dropped (too little memory: toy epoch 2 needs 3072 MiB)")
		r.checkDevice(t, 1, status.DeviceHashing, slow)
		r.offerClean(&testJob{})
		time.Sleep(3 * time.Second)
		r.checkDevice(t, 0, status.DeviceHashing, slow)
		if r.finish(t); r.DeviceStats()[0].Faults != 1 {
			t.Errorf("%+v", r.DeviceStats()[0])
		}
	})
}

func TestANewProgramIsNoNewAlgorithmToAFaultyCard(t *testing.T) {
	bubble(t, "", func(t *testing.T) {
		f := &fault{call: devicetest.Load, strike: illegalAddress}
		r := startToy(t, 30*time.Second, &devicetest.Fake{Rate: slow, Before: f.before}, &devicetest.Fake{Rate: slow})
		for height := range uint64(60) {
			r.offerBlock(height, &testJob{}, 400*time.Millisecond)
			f.left.Store(1)
			if d := r.DeviceStats()[0]; height == 25 && d.Faults != 3 {
				t.Errorf("after 10 s: %+v", d)
			}
		}
		if r.finish(t); r.DeviceStats()[0].Faults != 4 {
			t.Errorf("%+v", r.DeviceStats()[0])
		}
	})
}

// spoiledCard really hashes. In each of its first so many datasets, it gets a part of its hashes wrong.
func spoiledCard(part float64, builds int) *devicetest.Fake {
	card, random := &devicetest.Fake{Rate: 50, Datasets: &devicetest.Datasets{Build: time.Second}}, rand.New(rand.NewPCG(1, 2))
	card.Find = func(p family.Program, r device.Range) []uint32 {
		found := devicetest.Hash(p, r)
		if len(card.Datasets.Built()) > builds {
			return found
		}
		for i := range r.Count {
			if random.Float64() < part {
				found = slices.DeleteFunc(found, func(n uint32) bool { return n == r.First+i })
				if random.Uint32() <= r.Limit {
					found = append(found, r.First+i)
				}
			}
		}
		return found
	}
	return card
}

func TestADatasetThatIsBuiltWrong(t *testing.T) {
	bubble(t, "in 5% of hashes is built again within minutes, with no share to tell", func(t *testing.T) {
		card := spoiledCard(0.05, 1)
		r := startToy(t, 10*time.Minute, card)
		for height := range uint64(40) {
			r.offerBlock(height, &testJob{}, 10*time.Second)
		}
		built := len(card.Datasets.Built())
		stats := r.finish(t)
		if built != 2 || len(card.Datasets.Built()) != 2 || stats.Shares != (status.Shares{Invalid: 3}) || len(r.job.shares) > 0 {
			t.Errorf("it built %v; %+v", card.Datasets.Built(), stats.Shares)
		}
		r.checkLog(t, "GPU #0 builds toy epoch 0 again, and its memory's clock may be too high: 3 of its last")
		var candidates float64
		for _, each := range card.Ranges {
			candidates += float64(each.Count) * float64(each.Limit) / device.NonceSpace
		}
		if math.Abs(candidates/300-1) > 0.1 {
			t.Errorf("the host had %.0f candidates to check in 600 s", candidates)
		}
	})

	bubble(t, "again and again drops the card", func(t *testing.T) {
		card := spoiledCard(0.9, math.MaxInt)
		r := startToy(t, time.Hour, card)
		r.offerBlock(1, &testJob{}, 0)
		if err := <-r.err; !errors.Is(err, miner.ErrNoDevice) || len(card.Datasets.Built()) != 4 {
			t.Errorf("it built %v; error %v", card.Datasets.Built(), err)
		}
	})

	bubble(t, "now and then fails the self-test, and is forgiven", func(t *testing.T) {
		var wrong atomic.Int32
		card := &devicetest.Fake{Rate: 100, Datasets: new(devicetest.Datasets), Tamper: func(r device.Range, found []uint32) ([]uint32, error) {
			if r.Count == 1 && len(found) == 1 && wrong.Swap(0) == 1 {
				return nil, nil
			}
			return found, nil
		}}
		r := startToy(t, 37*time.Minute, card)
		for epoch := range uint64(6) {
			wrong.Store(1)
			r.offerBlock(100*epoch, &testJob{}, 6*time.Minute)
		}
		if r.finish(t); len(card.Datasets.Built()) != 12 {
			t.Errorf("it built %v", card.Datasets.Built())
		}
		r.checkLog(t, "GPU #0 builds toy epoch 5 again, and its memory's clock may be too high: self-test failed: missed nonce")
	})
}

func TestTheRigSaysWhyItHasNothingToHash(t *testing.T) {
	bubble(t, "", func(t *testing.T) {
		const refused = "not earning: GPU #0 is waiting for a job (the last cannot be mined: no such block)"
		r := startToy(t, 20*time.Second, &devicetest.Fake{Rate: 1e9})
		r.offerBlock(2e6, &testJob{}, time.Second)
		r.checkCondition(t, refused)
		r.offerBlock(1, &testJob{headers: 1}, time.Second)
		r.checkCondition(t, "earning")
		time.Sleep(4 * time.Second)
		r.checkCondition(t, "not earning: GPU #0 is waiting for a job (the last has no nonces left)")
		r.offerBlock(2, &testJob{headers: 1}, time.Second) // the same bytes, with other hashes
		r.checkCondition(t, "earning")
		r.offerBlock(2e6, &testJob{}, time.Second)
		r.checkCondition(t, refused)
		if !r.snapshot().Idle() {
			t.Error("the pool's manager is not told")
		}
		r.finish(t)
	})
}

// The host checks each share from the cache, so an accepted one shows that the card has the job's program and dataset.
func TestAnEmulatedCardMinesAcrossAPeriodAndAnEpoch(t *testing.T) {
	for name, heights := range map[string][]uint64{"kawpow": {7499, 7500}, "autolykos2": {1_000_000, 1_000_001}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var log testenv.Buffer
			a, target := devicetest.Small(devicetest.Algorithm(t, name)), flood
			target[31] = 0x0f
			m := miner.New(miner.Config{Algorithm: a, Log: report.NewLog(&log, slog.LevelInfo)})
			m.Add(miner.Assignment{Device: gpu.New(0, cudatest.NewCard(86, 99<<10))}, "")
			ctx, stop := context.WithTimeout(t.Context(), 5*time.Minute)
			ended := make(chan error)
			go func() { ended <- m.Run(ctx) }()
			for _, height := range heights {
				job := &testJob{header: a.Sample().Bytes, headers: 1, fixedBits: 26, target: target} // one launch, which takes seconds
				m.Offer(a, blockJob{job, height})
				for job.sent() == 0 && ctx.Err() == nil {
					time.Sleep(10 * time.Millisecond)
				}
				job.void.Store(true)
			}
			late := ctx.Err()
			stop()
			err := cmp.Or(<-ended, late)
			if shares := m.Stats().Shares; err != nil || shares.Invalid > 0 || strings.Count(log.String(), "is ready after") != 2 {
				t.Errorf("%+v, error %v:\n%s", shares, err, log.String())
			}
		})
	}
}
