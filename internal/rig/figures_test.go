package rig

import (
	"log/slog"
	"math"
	"strings"
	"testing"
	"time"

	"adit/internal/report"
	"adit/internal/rig/status/statustest"
)

func TestEnergyIsPricedAsItIsUsed(t *testing.T) {
	var m energyMeter
	s := statustest.New().Now // one card tells its power, 200 W
	for second := range 2 * 3600 {
		s.Time = s.Time.Add(time.Second)
		m.add(s, []float64{0.1, 0.4}[second/3600])
	}
	s.Time = s.Time.Add(24 * time.Hour) // asleep
	m.add(s, 0)
	m.fill(&s)
	if math.Abs(s.KWh-0.4) > 0.001 || math.Abs(s.Cost-0.1) > 1e-9 || s.Devices[0].Energy != s.Energy || s.Devices[1].KWh != 0 {
		t.Errorf("%+v of the rig, %+v of the card", s.Energy, s.Devices[0].Energy)
	}
}

func TestTheTimeToABlockIsLoggedAgainOnlyAfterALastingChange(t *testing.T) {
	var o blockOutlook
	var log strings.Builder
	s := statustest.New().Now
	for _, stretch := range [][2]float64{{0, 60}, {90_000, 60}, {200_000, 10}, {95_000, 60}, {4e8, 60}} {
		s.Pools[s.CurrentPool].BlockSeconds = stretch[0]
		for range int(stretch[1]) {
			o.review(s, report.NewLog(&log, slog.LevelInfo))
		}
	}
	if got := log.String(); strings.Count(got, "\n") != 2 || !strings.Contains(got, "a block is 1d 01h\n") || !strings.HasSuffix(got, " 12.7 years\n") {
		t.Error(got)
	}
}
