package hardware

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"adit/internal/device/devicetest"
	"adit/internal/device/nvidia/nvml"
	"adit/internal/device/nvidia/nvml/nvmltest"
	"adit/internal/report"
	"adit/internal/rig/status"
	"adit/internal/testenv"
)

// bench is a running monitor on two cards, which CUDA and NVML number in opposite orders.
type bench struct {
	cards   [2]*nvmltest.Card // in CUDA's order
	changes [2][]Change
	limits  Limits
	open    func() (nvml.Library, error)
	idle    chan struct{}

	*Monitor
	paused       [2]atomic.Bool
	reasons      [2]atomic.Value
	log, journal testenv.Buffer
	stop         func()
}

var addresses = [2]string{"0000:2B:00.0", "0000:01:00.0"}

func newBench() *bench {
	b := &bench{cards: [2]*nvmltest.Card{{Index: 1}, {Index: 0}}, idle: make(chan struct{})}
	b.open = nvmltest.Library{addresses[0]: b.cards[0], addresses[1]: b.cards[1]}.Open
	close(b.idle)
	return b
}

func (b *bench) start(t *testing.T) {
	var gpus []GPU
	for i, bus := range []int{0x2b, 1} {
		gpus = append(gpus, GPU{(&devicetest.Fake{Index: i, Bus: bus}).Info(), b.changes[i], func(reason string) {
			b.paused[i].Store(reason != "")
			b.reasons[i].Store(reason)
		}})
	}
	guard := func() (io.WriteCloser, error) { return &b.journal, nil }
	b.Monitor = NewMonitor(Config{b.limits, b.open, guard, report.NewLog(&b.log, slog.LevelInfo)}, gpus)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { b.Run(ctx, b.idle) })
	b.stop = func() { cancel(); running.Wait() }
	t.Cleanup(b.stop)
	synctest.Wait()
}

func (b *bench) checkLog(t *testing.T, want ...string) {
	t.Helper()
	for _, text := range want {
		if !strings.Contains(b.log.String(), text) {
			t.Errorf("the log lacks %q:\n%s", text, b.log.String())
		}
	}
}

func (b *bench) checkChanged(t *testing.T, want ...map[nvml.Setting]int) {
	t.Helper()
	for i, card := range b.cards {
		if got := card.Changed(); !maps.Equal(got, want[i]) {
			t.Errorf("GPU #%d has %v, want %v", i, got, want[i])
		}
	}
}

var allChanges = [2][]Change{
	{{nvml.PowerLimit, 220_000, false}, {nvml.CoreClock, 1400, false}},
	{{nvml.PowerLimit, 50, true}, {nvml.MemoryOffset, -502, false}},
}

func TestMixedCardsGetTheirOwnSensorsAndSettings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench()
		b.changes, b.limits.MaxCelsius = allChanges, 60
		b.start(t)
		for i, want := range []int{61, 60} {
			if identity, r := b.Sensors(addresses[i]); *r.Celsius != want || identity.Index != 1-i || b.paused[i].Load() != (want > 60) {
				t.Errorf("GPU #%d: %d C, NVML's #%d, paused %t", i, *r.Celsius, identity.Index, b.paused[i].Load())
			}
		}
		b.checkChanged(t, map[nvml.Setting]int{nvml.PowerLimit: 220_000, nvml.CoreClock: 1400}, map[nvml.Setting]int{nvml.PowerLimit: 175_000, nvml.MemoryOffset: -502})

		// They go back to what they were, which is not the card's default.
		b.stop()
		b.checkChanged(t, nil, nil)
		b.checkLog(t, "GPU #0: power limit set to 220 W", "GPU #0: core clock put back to automatic", "GPU #1: memory clock offset put back to +200 MHz")
	})
}

func TestStoppedMinerLeavesNoClocksBehind(t *testing.T) {
	guard := func(t *testing.T, b *bench) {
		if err := Guard(strings.NewReader(b.journal.String()), b.open, report.Log{}); err != nil {
			t.Fatal(err)
		}
	}
	for name, run := range map[string]func(*testing.T, *bench){
		"killed, when the guard acts": func(t *testing.T, b *bench) {
			b.start(t)
			guard(t, b)
			b.checkChanged(t, nil, nil)
		},
		"in good order, when the guard leaves the next miner's settings alone": func(t *testing.T, b *bench) {
			b.start(t)
			b.stop()
			_ = b.cards[0].Set(nvml.CoreClock, 1500)
			guard(t, b)
			b.checkChanged(t, map[nvml.Setting]int{nvml.CoreClock: 1500}, nil)
		},
		"while the settings are being made": func(t *testing.T, b *bench) {
			b.cards[0].OnSet = func(nvml.Setting, int) error { time.Sleep(time.Second); return nil }
			b.start(t)
			b.stop()
			b.checkChanged(t, nil, nil)
			b.checkLog(t, "GPU #0: power limit put back to 300 W")
		},
		"after a setting was refused": func(t *testing.T, b *bench) {
			b.cards[0].OnSet = func(s nvml.Setting, _ int) error {
				return map[nvml.Setting]error{nvml.PowerLimit: errors.New("no permission")}[s]
			}
			b.start(t)
			b.stop()
			b.checkChanged(t, nil, nil)
			b.checkLog(t, "GPU #0: cannot set the power limit to 220 W: no permission", "GPU #0: core clock put back")
		},
		"while a card hangs": func(t *testing.T, b *bench) {
			b.cards[0].Sense = func(r status.Sensors) status.Sensors { <-t.Context().Done(); return r }
			b.start(t)
			b.stop()
			b.checkLog(t, "NVML does not answer", "GPU #1: power limit put back")
			guard(t, b)
			b.checkChanged(t, nil, nil)
		},
		"unless they are to be kept": func(t *testing.T, b *bench) {
			b.limits.KeepChanges, b.changes[1] = true, nil
			b.start(t)
			b.stop()
			guard(t, b)
			b.checkChanged(t, map[nvml.Setting]int{nvml.PowerLimit: 220_000, nvml.CoreClock: 1400}, nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := newBench()
				b.changes = allChanges
				run(t, b)
			})
		})
	}
}

func TestAHotCardPausesUntilItHasCooled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var celsius atomic.Pointer[int]
		b := newBench()
		b.limits = Limits{MaxCelsius: 80, ResumeCelsius: 70}
		b.cards[1].Sense = func(status.Sensors) status.Sensors { return status.Sensors{Celsius: celsius.Load()} }
		b.start(t)
		for i, step := range []struct {
			celsius *int
			paused  bool
		}{{new(80), false}, {new(81), true}, {new(71), true}, {nil, true}, {new(70), false}, {new(79), false}} {
			celsius.Store(step.celsius)
			time.Sleep(5 * time.Second)
			if b.paused[1].Load() != step.paused || b.paused[0].Load() {
				t.Errorf("step %d: paused %t, and the cool card %t", i, b.paused[1].Load(), b.paused[0].Load())
			}
		}
		b.checkLog(t, "GPU #1: temperature too high (81 C)", "GPU #1: its temperature cannot be read", "GPU #1: cooled to 70 C")
	})
}

func TestByDefaultAHotCardCoolsByFiveDegreesAndSaysWhy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var celsius atomic.Int32
		b := newBench()
		b.limits.MaxCelsius = 80
		b.cards[1].Sense = func(status.Sensors) status.Sensors { return status.Sensors{Celsius: new(int(celsius.Load()))} }
		b.start(t)
		const hot = "reached 83 C, above --max-temp 80; resumes at 75 C"
		for _, step := range []struct {
			celsius int32
			reason  string
		}{{83, hot}, {80, hot}, {76, hot}, {75, ""}} {
			celsius.Store(step.celsius)
			time.Sleep(5 * time.Second)
			if got := b.reasons[1].Load(); got != step.reason {
				t.Errorf("at %d C: %q", step.celsius, got)
			}
		}
	})
}

func TestAHungCardShowsNoOldReadingAndBlindsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, hangs := newBench(), time.Now().Add(time.Second)
		b.cards[0].Sense = func(r status.Sensors) status.Sensors {
			if time.Now().After(hangs) {
				<-t.Context().Done()
			}
			return r
		}
		b.start(t)
		time.Sleep(15 * time.Second)
		_, hung := b.Sensors(addresses[0])
		if _, other := b.Sensors(addresses[1]); hung.Celsius != nil || other.Celsius == nil {
			t.Errorf("the hung card reads %+v, and the other %+v", hung, other)
		}
	})
}

func TestNVMLDelaysNeitherTheStartNorTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var opened atomic.Bool
		b := newBench()
		b.idle = make(chan struct{})
		b.open = func() (nvml.Library, error) {
			opened.Store(true)
			<-t.Context().Done()
			return nil, errors.New("too late")
		}
		if b.start(t); opened.Load() {
			t.Error("NVML was opened while the devices were loading")
		}
		close(b.idle)
		synctest.Wait()
		began := time.Now()
		if b.stop(); !opened.Load() || time.Since(began) > 0 {
			t.Errorf("opened %t; the end took %v", opened.Load(), time.Since(began))
		}
	})
}

func TestTheLogSaysWhatIsLostWithoutNVML(t *testing.T) {
	for want, open := range map[string]func() (nvml.Library, error){
		"No sensors, and --max-temp is not enforced, and clocks and power limits are not set: not installed": func() (nvml.Library, error) {
			return nil, errors.New("not installed")
		},
		"GPU #1: no sensors, and --max-temp is not enforced": nvmltest.Library{addresses[0]: {}}.Open,
	} {
		synctest.Test(t, func(t *testing.T) {
			b := newBench()
			b.changes, b.limits.MaxCelsius, b.open = allChanges, 80, open
			b.start(t)
			b.checkLog(t, want)
		})
	}
}

func TestTheProcessorsSensorsComeFromSysfs(t *testing.T) {
	sys := fstest.MapFS{}
	for name, text := range map[string]string{
		"class/hwmon/hwmon0/name": "nvme\n", "class/hwmon/hwmon0/temp1_input": "33000\n",
		"class/hwmon/hwmon1/name": "k10temp\n", "class/hwmon/hwmon1/temp1_input": "48250\n",
		"devices/system/cpu/cpu0/cpufreq/scaling_cur_freq": "3600000\n",
	} {
		sys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if r := (&Processor{Sys: sys}).Read(); *r.Celsius != 48 || *r.CoreMHz != 3600 {
		t.Errorf("%d C, %d MHz", *r.Celsius, *r.CoreMHz)
	}
	if r := (&Processor{Sys: fstest.MapFS{}}).Read(); r != (status.Sensors{}) {
		t.Errorf("with no sysfs: %+v", r)
	}
}
