package cli

import (
	"context"
	"log/slog"
	"time"

	"adit/internal/report"
	"adit/internal/rig"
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
