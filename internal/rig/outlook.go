package rig

import (
	"adit/internal/report"
	"adit/internal/rig/status"
)

// A blockOutlook logs the expected time to a block while a node is mined: once the rate has settled, and again when
// that time has moved far.
type blockOutlook struct {
	logged float64 // seconds
	moved  int     // samples in a row that were far from that
}

func (o *blockOutlook) review(s status.Snapshot, log report.Log) {
	const far, firstAfter, againAfter = 1.25, 2, 30
	seconds := s.Pool().BlockSeconds
	if seconds == 0 || seconds < o.logged*far && o.logged < seconds*far {
		o.moved = 0
		return
	}
	o.moved++
	if o.moved >= againAfter || o.logged == 0 && o.moved >= firstAfter {
		o.logged, o.moved = seconds, 0
		log.Infof("At %s, the expected time to a block is %s", report.Rate(s.Rate, s.Unit), report.Duration(seconds))
	}
}
