package notify

import (
	"cmp"
	"fmt"
	"time"

	"adit/internal/rig/status"
)

// settleTime is how long a rig must be starting or degraded before that is news. Devices load for seconds at many blocks.
const settleTime = 30 * time.Second

// An Event is the body of a request.
type Event struct {
	Kind string    `json:"event"` // state, device_lost, block or stopped
	Time time.Time `json:"time"`
	Host string    `json:"host"`
	Text string    `json:"text"` // all of it, for a person

	State     status.State `json:"state"` // the rig's
	Reason    string       `json:"reason,omitempty"`
	Device    string       `json:"device,omitempty"`
	Algorithm string       `json:"algorithm,omitempty"`
	Pool      string       `json:"pool,omitempty"`
}

// A watcher finds the events between one snapshot and the next.
type watcher struct {
	host     string
	told     status.State // the last that an event has told
	seen     status.State
	since    time.Time // when that began
	dropped  map[string]bool
	solvedAt map[poolKey]int
}

// A poolKey knows a pool whatever its place in the list.
type poolKey struct{ url, user, algorithm string }

func (w *watcher) event(s status.Snapshot, kind, text string) Event {
	return Event{Kind: kind, Time: s.Time, Host: w.host, Text: cmp.Or(w.host, "adit") + ": " + text, State: s.Condition.State}
}

func (w *watcher) review(s status.Snapshot) []Event {
	return append(w.incidents(s), w.stateChange(s)...)
}

func (w *watcher) stateChange(s status.Snapshot) []Event {
	state := s.Condition.State
	if state != w.seen {
		w.seen, w.since = state, s.Time
	}
	if state == w.told || (state == status.Starting || state == status.Degraded) && s.Time.Sub(w.since) < settleTime {
		return nil
	}
	w.told = state
	e := w.event(s, "state", s.Condition.String())
	e.Reason = s.Condition.Reason
	return []Event{e}
}

// incidents are the devices that have been lost and the blocks that have been found.
func (w *watcher) incidents(s status.Snapshot) (events []Event) {
	dropped := map[string]bool{}
	for _, d := range s.Devices {
		dropped[d.ID] = d.State == status.DeviceDropped
		if dropped[d.ID] && !w.dropped[d.ID] {
			e := w.event(s, "device_lost", fmt.Sprintf("%s is out of use: %s", d.Label, d.LastFault))
			e.Device, e.Reason, e.Algorithm = d.ID, d.LastFault, s.GroupOf(d).Algorithm
			events = append(events, e)
		}
	}
	solvedAt := map[poolKey]int{}
	for _, p := range s.Pools {
		solvedAt[poolKey{p.URL, p.User, p.Algorithm}] += p.Solved
	}
	for _, p := range s.Pools {
		for key := (poolKey{p.URL, p.User, p.Algorithm}); w.solvedAt != nil && w.solvedAt[key] < solvedAt[key]; w.solvedAt[key]++ {
			e := w.event(s, "block", fmt.Sprintf("found a block of %s at %s", p.Algorithm, p.Name))
			e.Algorithm, e.Pool = p.Algorithm, p.Name
			events = append(events, e)
		}
	}
	w.dropped, w.solvedAt = dropped, solvedAt
	return events
}
