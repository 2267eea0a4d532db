package dashboard

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"adit/internal/report"
	"adit/internal/rig/status"
	"adit/internal/rig/status/statustest"
)

func draw(rig *statustest.Rig, width, height int) string {
	f := frame{Snapshot: rig.Snapshot(), history: rig.History(), width: width, height: height}
	for i := range 100 {
		f.lines = append(f.lines, report.Line{Time: rig.Now.Time, Text: fmt.Sprint("line ", i, " 矿池 ", strings.Repeat("x", 2*i))})
	}
	return ansi.Strip(f.render())
}

func checkShows(t *testing.T, screen string, want ...string) {
	t.Helper()
	if i := slices.IndexFunc(want, func(text string) bool { return !strings.Contains(screen, text) }); i >= 0 {
		t.Errorf("the screen lacks %q:\n%s", want[i], screen)
	}
}

func TestAStandardTerminalShowsWhatMatters(t *testing.T) {
	rig := statustest.New()
	rig.Now.Devices[1].State = status.DeviceDropped
	essentials := []string{
		"x11", "up 2m 00s", "mining backup (2 of 2)", "latency 42.5 ms", "62.60 MH/s", "mean 62.00 MH/s", "shares imply 60.00 MH/s ±34%",
		"9 accepted", "1 block", "5 stale", "RTX 3090", "50.00 MH/s", "64°C", "200 W", "9/1/4", "▇▇▇▇▇▇▇▇▇▇", "degraded: GPU #0 is dropped", "0 unanswered", "line 99",
	}
	checkShows(t, draw(rig, 80, 24), essentials...)
	checkShows(t, draw(rig, 160, 50), append(essentials, "250.00 kH/J", "1800 MHz", "55%", "Total rate")...)

	rig.Now.CurrentPool, rig.Now.Devices = 0, nil
	checkShows(t, draw(rig, 80, 24), "not earning: main.example:3333 is down (connection refused)", "down main.example:3333 (1 of 2)", "Looking for devices")
}

func TestTheReasonIsShownWhole(t *testing.T) {
	rig := statustest.New()
	rig.Now.Pools[1].State, rig.Now.Pools[1].LastError = status.PoolLoginRefused, "no such worker as wallet.rig1"
	checkShows(t, strings.Join(strings.Fields(draw(rig, 80, 24)), " "), "State not earning: ", "backup refuses the login (no such worker as wallet.rig1)")
}

// A laggingRig's history has not taken a sample since its snapshot changed.
type laggingRig struct {
	*statustest.Rig
	samples []status.Sample
}

func (r laggingRig) History() []status.Sample { return r.samples }

func TestOneAlgorithmsSamplesAreNotChartedUnderAnothers(t *testing.T) {
	rig := &laggingRig{statustest.New(), statustest.New().History()}
	m := &model{rig: rig, screen: &Screen{}}
	m.refresh()
	rig.Now.Algorithm, rig.Now.Time = "scrypt", rig.Now.Time.Add(time.Second)
	m.refresh()
	stale := len(m.history)
	rig.samples = rig.Rig.History()[59:]
	m.refresh()
	if stale != 0 || len(m.history) != 1 {
		t.Errorf("%d old samples, then %d new", stale, len(m.history))
	}
}

func TestItFitsAnyWindow(t *testing.T) {
	rig := statustest.New()
	rig.Now.Devices = slices.Repeat(rig.Now.Devices, 5)
	for _, width := range []int{0, 1, 13, 40, 80, 250} {
		for _, height := range []int{0, 1, 5, 6, 7, 8, 21, 22, 40} {
			rows := strings.Split(draw(rig, width, height), "\n")
			if len(rows) > max(height, 1) || slices.ContainsFunc(rows, func(row string) bool { return ansi.StringWidth(row) > width }) {
				t.Errorf("%d by %d:\n%s", width, height, strings.Join(rows, "\n"))
			}
		}
	}
	checkShows(t, draw(rig, 40, 13), "50.00 MH/s", "and 10 more")
}

func TestBarsStartAtZero(t *testing.T) {
	if got := bars([]float64{0, 0.01, 4, 8, 12, 16}, 16, 2); !slices.Equal(got, []string{"    ▄█", " ▁▄███"}) {
		t.Errorf("%q", got)
	}
}

func TestTheLogIsLeftInTheTerminal(t *testing.T) {
	for keys, want := range map[string]error{"q": ErrLeft, "\x03": ErrLeft, "x": nil} {
		var out strings.Builder
		s := &Screen{In: strings.NewReader(keys), Out: &out}
		log := report.LogTo(report.Handler(slog.LevelInfo, s.WriteLine))
		log.Errorf("during")
		patience := map[bool]time.Duration{true: 50 * time.Millisecond, false: time.Minute}[want == nil]
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		err := s.Show(ctx, statustest.New())
		cancel()
		log.Infof("after")
		if !errors.Is(err, want) || !strings.Contains(out.String(), "] during\n[") || !strings.HasSuffix(out.String(), "] after\n") {
			t.Errorf("keys %q: error %v, output %q", keys, err, out.String())
		}
	}
}

func TestRatesAreInTheSnapshotsUnit(t *testing.T) {
	rig := statustest.New()
	rig.Now.Unit = "Sol"
	checkShows(t, draw(rig, 140, 40), "mean 62.00 MSol/s", "50.00 MSol/s", "250.00 kSol/J")
}
