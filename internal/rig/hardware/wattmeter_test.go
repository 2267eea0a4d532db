package hardware

import (
	"math"
	"testing"
	"testing/synctest"
	"time"

	"adit/internal/device"
	"adit/internal/device/nvidia/nvml/nvmltest"
)

func TestAWattmeterCountsEnergyWhereTheCardCan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, wasSlow := time.Now().Add(-37*time.Millisecond), false
		counting := &nvmltest.Card{Energy: func() uint64 {
			counted := time.Since(began).Truncate(100 * time.Millisecond)
			if counted == 700*time.Millisecond && !wasSlow { // the last step of the first load
				wasSlow = true
				time.Sleep(14 * time.Millisecond)
			}
			return 450 * uint64(counted.Milliseconds())
		}}
		m := NewWattmeter(nvmltest.Library{"counting": counting, "older": {}}.Open)
		for _, c := range []struct {
			card  string
			load  time.Duration
			watts float64
		}{
			{"counting", 700 * time.Millisecond, 450}, {"counting", 300 * time.Millisecond, 0},
			{"older", 1500 * time.Millisecond, 200}, {"older", time.Second, 0}, {"unknown", 2 * time.Second, 0},
		} {
			if got := m.During(device.Info{PCIAddress: c.card}, func() { time.Sleep(c.load) }); math.Abs(got-c.watts) > c.watts/100 {
				t.Errorf("%+v: got %v", c, got)
			}
		}
	})
}
