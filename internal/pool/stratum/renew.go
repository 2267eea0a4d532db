package stratum

import (
	"time"
)

const (
	// lastShares is how long the devices' last ranges and the checks of their shares may take.
	lastShares = 200 * time.Millisecond
	// lastVerdicts bounds the wait for the verdicts of those shares.
	lastVerdicts = 5 * time.Second
	// renewInterval keeps a pool from taking the connections for a flood.
	renewInterval = 3 * time.Second
)

// Renew has the client connect again, if that brings other nonces.
func (j *liveJob) Renew() bool {
	if j.Renewable {
		go j.session.Load().renew(j)
	}
	return j.Renewable
}

// renew closes the connection once no share needs it, unless another job comes first.
func (s *Session) renew(spent *liveJob) {
	const recheck = 10 * time.Millisecond
	wait := max(lastShares, renewInterval-time.Since(s.connected))
	for deadline := time.Now().Add(wait + lastVerdicts); ; wait = recheck {
		select {
		case <-time.After(wait):
		case <-s.alive.Done():
			return
		}
		if s.newest.Load() != spent {
			return
		}
		if s.submitting.Load() == 0 || time.Now().After(deadline) {
			s.renewing.Store(true)
			s.conn.Close()
			return
		}
	}
}
