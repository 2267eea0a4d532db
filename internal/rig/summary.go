package rig

import (
	"cmp"
	"time"

	"adit/internal/report"
	"adit/internal/rig/miner"
)

// Summarize logs what each group has done, and the energy that it took. Call it after Run.
func (r *Rig) Summarize() {
	for _, g := range r.layout().groups {
		g.summarize()
	}
	if e := r.Snapshot().Energy; e.KWh > 0 {
		r.Miner.Log.Infof("Energy: %s", report.Energy(e.KWh, e.Cost))
	}
}

func (g *group) summarize() {
	summarize(g.log, g.miner.Stats(), g.source.Status().Algorithm.Unit(), g.rig.Launched)
}

func summarize(log report.Log, s miner.Stats, unit string, launched time.Time) {
	if s.Began.IsZero() {
		return
	}
	unit = cmp.Or(s.Unit, unit) // the pool in use may have given no job yet
	log.Infof("Mean rate: %s (%.0f %s/s) over %.2f s", report.Rate(s.MeanRate(), unit), s.MeanRate(), unit, s.Hashing.Seconds())
	if !s.Since.Equal(s.Began) {
		log.Infof("That mean is of %s alone, since the last change of algorithm", s.Algorithm)
	}
	log.Infof("Shares: %d accepted, %d rejected, %d invalid, %d stale, %d unanswered",
		s.Shares.Accepted, s.Shares.Rejected, s.Shares.Invalid, s.Shares.Stale(), s.Shares.Unanswered)
	if trials := s.Shares.Trial; trials > 0 {
		log.Infof("Besides, %s refused, sent to learn a pool's difficulty factor", report.Count(trials, "trial share"))
	}
	if s.Takeovers > 0 {
		log.Infof("Clean job takeover: longest %.1f ms, mean %.1f ms, %s",
			1000*s.TakeoverLongest.Seconds(), 1000*s.TakeoverTotal.Seconds()/float64(s.Takeovers), report.Count(s.Takeovers, "time"))
	}
	log.Infof("Hashing began %.2f s after launch", s.Began.Sub(launched).Seconds())
}
