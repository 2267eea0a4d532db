package miner_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/algo/family"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/rig/miner"
	"adit/internal/rig/status"
)

// slow keeps down the number of ranges in a simulated minute.
const slow = 1e6

// bubble runs a case on synctest's clock.
func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

// A fault strikes the next so many calls of one kind.
type fault struct {
	call   devicetest.Call
	strike func() error
	left   atomic.Int32
}

func (f *fault) before(c devicetest.Call, _ family.Program) error {
	if c == f.call && f.left.Add(-1) >= 0 {
		return f.strike()
	}
	return nil
}

func illegalAddress() error { return errors.New("illegal address") }

// hang blocks until the end of the test.
func hang(t *testing.T) func() error {
	return func() error { <-t.Context().Done(); return nil }
}

// startPair mines on a device with the fault, which is not armed yet, and on a good one.
func startPair(t *testing.T, limit time.Duration, f *fault) *rig {
	r := start(t, limit, &devicetest.Fake{Rate: slow, Before: f.before}, &devicetest.Fake{Rate: slow})
	r.offerClean(&testJob{})
	time.Sleep(2 * time.Second)
	return r
}

func (r *rig) checkDevice(t *testing.T, n int, state status.DeviceState, rate float64) {
	t.Helper()
	if got := r.DeviceStats()[n]; got.State != state || math.Abs(got.Rate-rate) > rate/50 {
		t.Errorf("GPU #%d is %s at %g H/s, want %s at %g", n, got.State, got.Rate, state, rate)
	}
}

func TestCUDAError(t *testing.T) {
	for _, call := range []devicetest.Call{devicetest.Start, devicetest.Finish} {
		bubble(t, "once in "+string(call)+" restarts the device", func(t *testing.T) {
			f := &fault{call: call, strike: illegalAddress}
			r := startPair(t, 6*time.Second, f)
			f.left.Store(1)
			time.Sleep(500 * time.Millisecond)
			r.checkDevice(t, 0, status.DeviceRestarting, 0)
			time.Sleep(3 * time.Second)
			r.checkDevice(t, 0, status.DeviceHashing, slow)
			r.finish(t)
			r.checkCoverageHasNoOverlap(t)
			r.checkLog(t, "GPU #0 failed, and restarts in 1 s: illegal address")
		})

		bubble(t, "in every "+string(call)+" counts no hashes, and drops the device", func(t *testing.T) {
			f := &fault{call: call, strike: illegalAddress}
			r := startPair(t, 40*time.Second, f)
			f.left.Store(math.MaxInt32)
			time.Sleep(35 * time.Second)
			r.checkDevice(t, 0, status.DeviceDropped, 0)
			r.checkDevice(t, 1, status.DeviceHashing, slow)
			r.finish(t)
			if d := r.DeviceStats()[0]; d.Hashes > 2.02*slow || d.Faults != 4 {
				t.Errorf("%d hashes in 2 s, and %d faults", d.Hashes, d.Faults)
			}
			r.checkLog(t, "GPU #0 is out of use: self-test failed: illegal address")
		})
	}

	bubble(t, "now and then is forgiven", func(t *testing.T) {
		f := &fault{call: devicetest.Finish, strike: illegalAddress}
		r := startWith(t, miner.Config{TimeLimit: time.Hour}, slow, &devicetest.Fake{Rate: slow, Before: f.before})
		r.offerClean(&testJob{})
		for range 5 {
			time.Sleep(11 * time.Minute)
			f.left.Store(1)
		}
		if r.finish(t); r.DeviceStats()[0].Faults != 5 {
			t.Errorf("%+v", r.DeviceStats())
		}
	})

	for want, config := range map[error]miner.Config{miner.ErrNoDevice: {}, miner.ErrDeviceLost: {StopOnLoss: true}} {
		bubble(t, "ends the run with: "+want.Error(), func(t *testing.T) {
			f := &fault{call: devicetest.Finish, strike: illegalAddress}
			fakes := []*devicetest.Fake{{Rate: slow, Before: f.before}, {Rate: slow}}
			if !config.StopOnLoss {
				fakes = fakes[:1]
			}
			r := startWith(t, config, 0, fakes...)
			f.left.Store(math.MaxInt32)
			r.offerClean(&testJob{})
			if err := <-r.err; !errors.Is(err, want) {
				t.Error(err)
			}
		})
	}

	bubble(t, "that makes wrong results restarts the device", func(t *testing.T) {
		r := start(t, 500*time.Millisecond, &devicetest.Fake{Rate: slow, Find: func(_ family.Program, r device.Range) []uint32 { return []uint32{r.First} }})
		r.offerClean(&testJob{})
		if stats := r.finish(t); stats.Shares.Invalid < 10 || stats.Shares.Invalid > 15 || len(r.job.shares) > 0 {
			t.Errorf("%d invalid, %d submitted", stats.Shares.Invalid, len(r.job.shares))
		}
		r.checkLog(t, "results in a row were wrong")
	})
}

func (r *rig) checkCoverageHasNoOverlap(t *testing.T) {
	t.Helper()
	ranges := slices.Concat(r.fakes[0].Ranges, r.fakes[1].Ranges)
	slices.SortFunc(ranges, func(a, b device.Range) int { return int(a.First) - int(b.First) })
	for i := 1; i < len(ranges); i++ {
		if ranges[i].First < ranges[i-1].First+ranges[i-1].Count {
			t.Fatalf("nonce %d was hashed twice", ranges[i].First)
		}
	}
}

func TestHungGPU(t *testing.T) {
	for _, call := range []devicetest.Call{devicetest.Start, devicetest.Finish} {
		bubble(t, "in "+string(call)+" shows no rate, and is restarted within 30 s", func(t *testing.T) {
			f := &fault{call: call, strike: hang(t)}
			r := startPair(t, 35*time.Second, f)
			f.left.Store(1)
			time.Sleep(11 * time.Second)
			r.checkDevice(t, 0, status.DeviceHashing, 0)
			r.checkDevice(t, 1, status.DeviceHashing, slow)
			time.Sleep(19 * time.Second)
			r.checkDevice(t, 0, status.DeviceHashing, slow)
			r.finish(t)
			r.checkLog(t, "GPU #0 failed, and restarts in 1 s: it hangs: no answer for 2")
		})
	}

	bubble(t, "that wakes up later adds nothing", func(t *testing.T) {
		f := &fault{call: devicetest.Start, strike: func() error { time.Sleep(25 * time.Second); return nil }}
		r := startPair(t, 40*time.Second, f)
		f.left.Store(1)
		time.Sleep(30 * time.Second)
		r.checkDevice(t, 0, status.DeviceHashing, slow)
		r.finish(t)
		r.checkCoverageHasNoOverlap(t)
	})

	for _, call := range []devicetest.Call{devicetest.Load, devicetest.Finish} {
		bubble(t, "for good in "+string(call)+" ends a run that has no other", func(t *testing.T) {
			f := &fault{call: call, strike: hang(t)}
			f.left.Store(math.MaxInt32)
			if err := <-start(t, 0, &devicetest.Fake{Rate: slow, Before: f.before}).err; !errors.Is(err, miner.ErrNoDevice) {
				t.Error(err)
			}
		})
	}

	for _, call := range []devicetest.Call{devicetest.Finish, devicetest.Close} {
		bubble(t, "in "+string(call)+" does not hold up the end", func(t *testing.T) {
			f := &fault{call: call, strike: hang(t)}
			r := startPair(t, 3*time.Second, f)
			f.left.Store(1)
			if r.finish(t); time.Since(r.job.arrived) > 7*time.Second {
				t.Errorf("the run took %v", time.Since(r.job.arrived))
			}
		})
	}

	bubble(t, "is not what a long launch or a long wait for work is", func(t *testing.T) {
		r := startWith(t, miner.Config{TimeLimit: 10 * time.Minute}, 100*slow, &devicetest.Fake{Rate: slow})
		time.Sleep(time.Hour)
		r.checkDevice(t, 0, status.DeviceWaiting, 0)
		r.offerClean(&testJob{})
		if stats := r.finish(t); r.DeviceStats()[0].Faults > 0 || stats.Hashes < 500*slow {
			t.Errorf("%+v", r.DeviceStats())
		}
		time.Sleep(time.Hour) // for the launch that the end has left behind
	})
}

func TestEveryRestartBeginsInTimeToMineWithin15Seconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fault{call: devicetest.Finish, strike: illegalAddress}
		r := startPair(t, 40*time.Second, f)
		for range 3 {
			hashes := r.DeviceStats()[0].Hashes
			f.left.Store(1)
			time.Sleep(10 * time.Second)
			if d := r.DeviceStats()[0]; d.State != status.DeviceHashing || d.Hashes <= hashes {
				t.Errorf("%+v", d)
			}
		}
		r.finish(t)
	})
}

func TestAFirstLoad(t *testing.T) {
	// expect has a device's first load meet the fault, and the device mine in the end.
	expect := func(t *testing.T, fake *devicetest.Fake, f *fault, faults int) {
		fake.Rate, fake.Before = slow, f.before
		f.left.Store(1)
		r := start(t, time.Second, fake)
		r.offerClean(&testJob{})
		if stats := r.finish(t); stats.Hashes == 0 || r.DeviceStats()[0].Faults != faults {
			t.Errorf("%+v", r.DeviceStats())
		}
	}
	for _, call := range []devicetest.Call{devicetest.Load, devicetest.Finish} {
		bubble(t, "with a fatal error in "+string(call)+" is tried again", func(t *testing.T) {
			expect(t, &devicetest.Fake{}, &fault{call: call, strike: func() error { return cuda.Error{Code: 700} }}, 1)
		})
		bubble(t, "that hangs in "+string(call)+" is interrupted and tried again", func(t *testing.T) {
			interrupted := make(chan struct{}) // the bubble fails if the call is left blocked
			f := &fault{call: call, strike: func() error { <-interrupted; return illegalAddress() }}
			expect(t, &devicetest.Fake{Interrupted: func() { close(interrupted) }}, f, 1)
		})
	}
	bubble(t, "that waits its turn for long is not hung", func(t *testing.T) {
		f := &fault{call: devicetest.Load, strike: func() error { time.Sleep(20 * time.Minute); return nil }}
		expect(t, &devicetest.Fake{Waiting: func() bool { return true }}, f, 0)
	})
}

func TestGPUNewerThanTheReleaseIsSkippedWithTheReason(t *testing.T) {
	noImage := func(devicetest.Call, family.Program) error { return errors.New("no kernel image") }
	for reason, bad := range map[string]func() *devicetest.Fake{
		"no kernel image": func() *devicetest.Fake { return &devicetest.Fake{Rate: 1e9, Before: noImage} },
		"self-test failed: missed nonce": func() *devicetest.Fake {
			return &devicetest.Fake{Rate: 1e9, Tamper: func(device.Range, []uint32) ([]uint32, error) { return nil, nil }}
		},
		"self-test failed: result for": func() *devicetest.Fake {
			return &devicetest.Fake{Rate: 1e9, Tamper: func(r device.Range, _ []uint32) ([]uint32, error) { return []uint32{r.First}, nil }}
		},
	} {
		bubble(t, reason, func(t *testing.T) {
			r := start(t, time.Second, bad(), &devicetest.Fake{Rate: 1e9})
			r.offerClean(&testJob{})
			if stats := r.finish(t); math.Abs(stats.MeanRate()/1e9-1) > 0.01 || len(r.fakes[0].Ranges) > 0 {
				t.Errorf("mean rate %g; the bad device mined %d ranges", stats.MeanRate(), len(r.fakes[0].Ranges))
			}
			r.checkLog(t, "GPU #0 is out of use: "+reason)
			if err := <-start(t, 0, bad()).err; !errors.Is(err, miner.ErrNoDevice) {
				t.Errorf("with no good device: %v", err)
			}
		})
	}
}

func TestAChangeOfAlgorithmReloadsEveryDevice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		skein := devicetest.Algorithm(t, "skein")
		small := &devicetest.Fake{Rate: 1e9, Before: func(c devicetest.Call, a family.Program) error {
			if c == devicetest.Load && a == skein.Usual() {
				return errors.New("out of memory")
			}
			return nil
		}}
		checked := &devicetest.Fake{Rate: 1e9, Find: func(a family.Program, r device.Range) []uint32 {
			if (a == skein.Usual()) != (r.Header.Bytes[0] == 2) {
				t.Errorf("job %d was hashed with %s", r.Header.Bytes[0], a.Info().Name)
			}
			return nil
		}}
		r := start(t, 5*time.Second, small, checked)
		for _, step := range []struct {
			job   *testJob
			state status.DeviceState
			rate  float64
		}{{&testJob{number: 1}, status.DeviceHashing, 1e9}, {&testJob{number: 2, algorithm: skein}, status.DeviceDropped, 0}, {&testJob{number: 3}, status.DeviceHashing, 1e9}} {
			r.offerClean(step.job)
			time.Sleep(1500 * time.Millisecond)
			r.checkDevice(t, 0, step.state, step.rate)
			r.checkDevice(t, 1, status.DeviceHashing, 1e9)
		}
		r.finish(t)
		if passes := strings.Count(r.log.String(), "GPU #1: Fake Card (no hardware) passed its self-test"); passes != 3 {
			t.Errorf("%d self-tests:\n%s", passes, r.log.String())
		}
	})
}

func TestAPausedDeviceRestsWhileTheOthersMine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startPair(t, 45*time.Second, &fault{})
		r.SetPaused("0", "too hot")
		time.Sleep(20 * time.Second)
		r.offerClean(&testJob{number: 1})
		time.Sleep(20 * time.Second)
		r.checkDevice(t, 0, status.DevicePaused, 0)
		r.checkDevice(t, 1, status.DeviceHashing, slow)
		r.SetPaused("0", "")
		time.Sleep(2 * time.Second)
		r.checkDevice(t, 0, status.DeviceHashing, slow)
		if stats := r.finish(t); r.DeviceStats()[0].Hashes > 5.1*slow || stats.TakeoverLongest > 25*time.Millisecond {
			t.Errorf("%+v, takeover %v", r.DeviceStats()[0], stats.TakeoverLongest)
		}
	})
}
