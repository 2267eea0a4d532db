package dashboard

import (
	"cmp"
	"fmt"
	"slices"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"adit/internal/report"
	"adit/internal/rig/status"
)

// poolColumns take a pool's number, which is the API's too.
func (f frame) poolColumns() []column[int] {
	of := func(cell func(status.Pool) string) func(int) string {
		return func(n int) string { return cmp.Or(cell(f.Pools[n]), missing) }
	}
	return []column[int]{
		{"#", 5, lipgloss.Right, func(n int) string { return fmt.Sprint(n) }},
		{"Pool", 9, lipgloss.Left, of(func(p status.Pool) string { return strong.Render(ansi.Truncate(p.Name, 32, "…")) })},
		{"State", 8, lipgloss.Left, of(poolState)},
		{"Algorithm", 7, lipgloss.Left, of(func(p status.Pool) string { return p.Algorithm })},
		{"Devices", 6, lipgloss.Left, f.devicesOfPool},
		{"Acc/Rej/Stale", 4, lipgloss.Right, of(func(p status.Pool) string {
			return fmt.Sprintf("%d/%d/%d", p.Shares.Accepted, p.Shares.Rejected, p.Shares.Stale())
		})},
		{"Latency", 2, lipgloss.Right, of(latency)},
		{"User", 1, lipgloss.Left, of(func(p status.Pool) string { return ansi.Truncate(p.User, 48, "…") })},
	}
}

func poolState(p status.Pool) string {
	style, ok := map[status.PoolState]lipgloss.Style{
		status.PoolMining: good, status.PoolStandby: plain, status.PoolDisabled: faint, status.PoolConnecting: warning, status.PoolPaused: warning,
	}[p.State]
	if !ok {
		style = bad
	}
	return style.Render(string(p.State))
}

func latency(p status.Pool) string {
	if p.LatencySeconds == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f ms", 1000*p.LatencySeconds)
}

func (f frame) devicesOfPool(n int) string {
	for _, g := range f.Groups {
		if slices.Contains(g.Pools, n) && f.Pools[n].State != status.PoolDisabled {
			return g.Name()
		}
	}
	return missing
}

// poolTable ends with what is wrong with the pool under the cursor.
func (f frame) poolTable(room int) []string {
	var numbers []int
	for n := range f.Pools {
		numbers = append(numbers, n)
	}
	rows, _ := table(f.poolColumns(), numbers, f.width-cursorWidth+len(gap), 0)
	p := f.Pools[f.cursor]
	note := ""
	if p.LastError != "" {
		note = "  Last error: " + report.Printable(p.LastError)
	}
	return append(withCursor(rows, f.cursor, room-1), faint.Render(note))
}
