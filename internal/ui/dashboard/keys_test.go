package dashboard

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"adit/internal/report"
	"adit/internal/rig/status"
	"adit/internal/rig/status/statustest"
)

func open(rig *statustest.Rig, width, height int) *model {
	m := &model{rig: rig, screen: &Screen{}, frame: frame{width: width, height: height}}
	m.write(0, 100)
	return m
}

func (m *model) write(from, to int) {
	for i := from; i < to; i++ {
		_ = m.screen.WriteLine(report.Line{Text: fmt.Sprintf("line %d.", i)})
	}
	m.refresh()
}

// after presses the keys, and returns the screen.
func (m *model) after(keys string) string {
	for key := range strings.FieldsSeq(keys) {
		if cmd := m.press(key); cmd != nil {
			m.Update(cmd())
		}
	}
	return ansi.Strip(m.render())
}

func TestKeysSteerTheRig(t *testing.T) {
	rig := statustest.New()
	rig.Now.Devices[1].PauseReason = status.ByOperator
	m := open(rig, 80, 24)
	checkShows(t, m.after("o"), "> 1  backup", "main.example:3333  down")
	checkShows(t, m.after("up up enter"), "> 0  main.example:3333", "Last error: connection refused")
	checkShows(t, m.after("d down enter end space"), "> CPU")
	checkShows(t, m.after("esc enter p ?"), "Read the config again")
	checkShows(t, m.after("? r"), "Failed  rig.conf:3:1")
	for i := range rig.Now.Devices {
		rig.Now.Devices[i].PauseReason = status.ByOperator
	}
	m.refresh()
	checkShows(t, m.after("p"), "p resumes")
	if want := []string{"switch 0", "resume 0", "pause cpu", "pause", "resume"}; !slices.Equal(rig.Orders, want) {
		t.Errorf("the orders are %q", rig.Orders)
	}
}

func TestAScrolledLogStaysInItsPlace(t *testing.T) {
	m := open(statustest.New(), 80, 24)
	lastLine := func(keys, want string) {
		t.Helper()
		if screen := m.after(keys); !strings.HasSuffix(screen, want) {
			t.Errorf("after %q the screen does not end in %q:\n%s", keys, want, screen)
		}
	}
	lastLine("up up up down", "line 97.")
	m.write(100, 150)
	lastLine("", "line 97.")
	checkShows(t, m.after("home up"), "line 0.")
	lastLine("end", "line 149.")
	m.write(150, 151)
	lastLine("", "line 150.")
}

func TestEachGroupHasItsOwnFigures(t *testing.T) {
	checkShows(t, open(statustest.NewMixed(), 100, 40).after(""), "x11, equihash", "x11 on 1,0", "61.00 MH/s", "equihash on cpu", "mean 12.00 Sol/s",
		"a block in about 2d 07h", "1.250 kWh, costing 0.375", "Total rate of x11")
	checkShows(t, open(statustest.NewMixed(), 80, 16).after(""), "equihash on cpu · 12.50 Sol/s · 2 accepted", "line 99.")
}

func TestEveryViewFitsAnyWindow(t *testing.T) {
	for _, keys := range []string{"pgup", "d end", "o end", "?"} {
		for _, size := range [][2]int{{0, 0}, {1, 1}, {13, 5}, {40, 8}, {80, 24}, {250, 60}} {
			rows := strings.Split(open(statustest.NewMixed(), size[0], size[1]).after(keys), "\n")
			if len(rows) > max(size[1], 1) || slices.ContainsFunc(rows, func(row string) bool { return ansi.StringWidth(row) > size[0] }) {
				t.Errorf("%s in %v:\n%s", keys, size, strings.Join(rows, "\n"))
			}
		}
	}
}
