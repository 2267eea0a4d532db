package hardware

import (
	"fmt"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"adit/internal/device"
	"adit/internal/device/nvidia/nvml/nvmltest"
	"adit/internal/rig/status"
)

func TestTheProcessorsPowerIsThatOfItsPackages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sys := fstest.MapFS{}
		zone := func(folder, name string, joules int) {
			for file, text := range map[string]string{"name": name, "energy_uj": fmt.Sprint(joules * 1e6), "max_energy_range_uj": "1000000000"} {
				sys["class/powercap/intel-rapl:"+folder+"/"+file] = &fstest.MapFile{Data: []byte(text + "\n")}
			}
		}
		p := &Processor{Sys: sys}
		for _, joules := range [][3]int{{100, 50, 990}, {220, 150, 70}} { // the second package's counter wraps
			if p.Read().Milliwatts != nil {
				t.Error("there is a power before two samples")
			}
			zone("0", "package-0", joules[0])
			zone("0:0", "core", joules[1])
			zone("1", "package-1", joules[2])
			time.Sleep(2 * time.Second)
			p.Sample()
		}
		if got := *p.Read().Milliwatts; got != 100_000 {
			t.Errorf("%d mW", got)
		}
	})
}

func TestAWattmeterWaitsForTheCardsReadingToRise(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var began time.Time
		lagging := func(r status.Sensors) status.Sensors {
			r.Milliwatts = new(100_000 + int(200*min(time.Since(began).Milliseconds(), 1000)))
			return r
		}
		m := NewWattmeter(nvmltest.Library{"a": {Sense: lagging}}.Open)
		for _, c := range []struct {
			card  string
			lasts time.Duration
			want  float64
		}{{"a", 3 * time.Second, 300}, {"a", 900 * time.Millisecond, 0}, {"unknown", 3 * time.Second, 0}} {
			began = time.Now()
			if got := m.During(device.Info{PCIAddress: c.card}, func() { time.Sleep(c.lasts) }); got != c.want {
				t.Errorf("%+v: %g W", c, got)
			}
		}
	})
}
