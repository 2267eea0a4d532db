package status_test

import (
	"testing"

	"adit/internal/rig/status"
	"adit/internal/rig/status/statustest"
)

func devicesAre(state status.DeviceState) func(*status.Snapshot) {
	return func(s *status.Snapshot) {
		s.Devices = []status.Device{{Label: "GPU #0", State: state, LastFault: "error 700", PauseReason: "too hot"}}
	}
}

func poolIs(state status.PoolState) func(*status.Snapshot) {
	return func(s *status.Snapshot) {
		s.Pools, s.CurrentPool = []status.Pool{{Name: "p", State: state, LastError: "why", PauseReason: "too hard"}}, 0
	}
}

func TestCondition(t *testing.T) {
	for want, change := range map[string]func(*status.Snapshot){
		"earning":                                    func(*status.Snapshot) {},
		"earning: CPU is paused":                     func(s *status.Snapshot) { s.Devices[2].State = status.DevicePaused },
		"degraded: CPU is dropped":                   func(s *status.Snapshot) { s.Devices[2].State = status.DeviceDropped },
		"paused: GPU #0 is paused (too hot)":         devicesAre(status.DevicePaused),
		"paused: too hard":                           poolIs(status.PoolPaused),
		"starting: GPU #0 is loading":                devicesAre(status.DeviceLoading),
		"starting: connecting to p":                  poolIs(status.PoolConnecting),
		"starting: the devices are not found yet":    func(s *status.Snapshot) { s.Devices = nil },
		"not earning: GPU #0 is dropped (error 700)": devicesAre(status.DeviceDropped),
		"not earning: GPU #0 is waiting for a job":   devicesAre(status.DeviceWaiting),
		"not earning: p is down (why)":               poolIs(status.PoolDown),
		"not earning: p refuses the login (why)":     poolIs(status.PoolLoginRefused),
		"not earning: p does not pay (why)":          poolIs(status.PoolUnpaid),
		"not earning: main.example:3333 is down (connection refused); connecting to backup": func(s *status.Snapshot) { s.Pools[1].State = status.PoolConnecting },
	} {
		s := statustest.New().Now
		change(&s)
		if got := s.Assess().String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheHistoryIsOfOneAlgorithm(t *testing.T) {
	var h status.History
	s := statustest.New().Now
	for _, s.Algorithm = range []string{"blake2s", "blake2s", "scrypt"} {
		h.Add(s)
	}
	if got := len(h.Samples()); got != 1 {
		t.Errorf("%d samples", got)
	}
}
