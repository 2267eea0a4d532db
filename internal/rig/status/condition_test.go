package status_test

import (
	"testing"

	"adit/internal/pool"
	"adit/internal/rig/miner"
	"adit/internal/rig/status"
	"adit/internal/rig/status/statustest"
)

func devicesAre(state miner.State) func(*status.Snapshot) {
	return func(s *status.Snapshot) {
		s.Devices = []status.Device{{Label: "GPU #0", State: state, LastFault: "error 700", PauseReason: "too hot"}}
	}
}

func poolIs(state pool.State) func(*status.Snapshot) {
	return func(s *status.Snapshot) {
		s.Pools, s.CurrentPool = []status.Pool{{Name: "p", State: state, LastError: "why", PauseReason: "too hard"}}, 0
	}
}

func TestCondition(t *testing.T) {
	for want, change := range map[string]func(*status.Snapshot){
		"earning":                                    func(*status.Snapshot) {},
		"earning: CPU is paused":                     func(s *status.Snapshot) { s.Devices[2].State = miner.Paused },
		"degraded: CPU is dropped":                   func(s *status.Snapshot) { s.Devices[2].State = miner.Dropped },
		"paused: GPU #0 is paused (too hot)":         devicesAre(miner.Paused),
		"paused: too hard":                           poolIs(pool.Paused),
		"starting: GPU #0 is loading":                devicesAre(miner.Loading),
		"starting: connecting to p":                  poolIs(pool.Connecting),
		"starting: the devices are not found yet":    func(s *status.Snapshot) { s.Devices = nil },
		"not earning: GPU #0 is dropped (error 700)": devicesAre(miner.Dropped),
		"not earning: GPU #0 is waiting for a job":   devicesAre(miner.Waiting),
		"not earning: p is down (why)":               poolIs(pool.Down),
		"not earning: p refuses the login (why)":     poolIs(pool.LoginRefused),
		"not earning: p does not pay (why)":          poolIs(pool.Unpaid),
		"not earning: main.example:3333 is down (connection refused); connecting to backup": func(s *status.Snapshot) { s.Pools[1].State = pool.Connecting },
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
