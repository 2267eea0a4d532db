package cli

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"adit/internal/report"
	"adit/internal/rig"
	"adit/internal/rig/miner"
)

// logTotals writes the lines that NiceHash Miner averages.
func logTotals(ctx context.Context, r *rig.Rig, log report.Log) {
	for tick := time.Tick(2 * time.Second); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		if s := r.Snapshot(); s.Rate > 0 {
			log.With(slog.Float64("hashes_per_second", s.Rate)).Infof("Total: %s", report.Rate(s.Rate, s.Unit))
		}
	}
}

func (a *app) summarize(log report.Log, s miner.Stats, unit string) {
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
	log.Infof("Hashing began %.2f s after launch", s.Began.Sub(a.launched).Seconds())
}
