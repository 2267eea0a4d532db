package rig

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"adit/internal/report"
	"adit/internal/rig/miner"
)

func TestTheSummaryNamesAChangeOfAlgorithmAndTrialsOnlyIfThereWereAny(t *testing.T) {
	began := time.Now()
	plain := miner.Stats{Began: began, Since: began, Algorithm: "equihash", Unit: "Sol", Hashing: time.Second, Hashes: 50}
	eventful := plain
	eventful.Since, eventful.Shares.Trial = began.Add(time.Minute), 1
	for s, extra := range map[miner.Stats]bool{plain: false, eventful: true} {
		var log strings.Builder
		summarize(report.NewLog(&log, slog.LevelInfo), s, "H", began)
		for text, want := range map[string]bool{"(50 Sol/s)": true, "0 accepted, 0 rejected": true, "of equihash alone": extra, "1 trial share": extra} {
			if strings.Contains(log.String(), text) != want {
				t.Errorf("%q should be there: %t\n%s", text, want, &log)
			}
		}
	}
}
