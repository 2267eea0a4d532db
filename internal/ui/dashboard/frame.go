package dashboard

import (
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"adit/internal/report"
	"adit/internal/rig/status"
)

// The styles use the terminal's own palette, so that they suit a light background as well as a dark one.
var (
	plain   = lipgloss.NewStyle()
	strong  = plain.Bold(true)
	faint   = plain.Faint(true)
	accent  = plain.Foreground(lipgloss.Cyan)
	good    = plain.Foreground(lipgloss.Green)
	warning = plain.Foreground(lipgloss.Yellow)
	bad     = plain.Foreground(lipgloss.Red)
)

// A frame is all that one screenful is drawn from.
type frame struct {
	status.Snapshot
	history       []status.Sample
	lines         []report.Line
	width, height int
}

// render gives the summary and the devices the room they need, then the log a few lines, and shares what is left
// between the chart and the log.
func (f frame) render() string {
	const minLog, minChart, maxChart = 4, 4, 10
	rows := f.summary()
	rows = append(rows, f.rule("Devices"))
	rows = append(rows, f.deviceTable(f.height-len(rows))...)
	if room := min((f.height-len(rows)-minLog)/2-1, maxChart); room >= minChart {
		rows = append(rows, f.rateChart(room)...)
	}
	if room := f.height - len(rows) - 1; room > 0 {
		rows = append(append(rows, f.rule("Log")), f.log(room)...)
	}
	rows = rows[:max(min(len(rows), f.height), 0)]
	for i, row := range rows {
		rows[i] = ansi.Truncate(row, f.width, "…")
	}
	return strings.Join(rows, "\n")
}

func (f frame) rule(title string) string {
	return faint.Render("── ") + title + faint.Render(" "+strings.Repeat("─", max(f.width-ansi.StringWidth(title)-4, 0)))
}

const labelWidth = 8

// row labels the items, and leaves out those at the end that do not fit.
func (f frame) row(label string, items ...string) string {
	line := faint.Render(fmt.Sprintf("%-*s", labelWidth, label)) + items[0]
	for _, item := range items[1:] {
		if item == "" {
			continue
		}
		longer := line + faint.Render(" · ") + item
		if ansi.StringWidth(longer) > f.width {
			break
		}
		line = longer
	}
	return line
}

func (f frame) summary() []string {
	title := accent.Bold(true).Render("adit") + " " + f.Version + faint.Render(" · ") + strong.Render(f.Algorithm) + faint.Render(" · ") + "up " + duration(f.UptimeSeconds)
	if hint := "q quits"; f.width > ansi.StringWidth(title)+len(hint) {
		title += faint.Render(fmt.Sprintf("%*s", f.width-ansi.StringWidth(title), hint))
	}
	return slices.Concat([]string{title}, f.conditionRows(), []string{f.poolRow(), f.rateRow(), f.shareRow()})
}

// conditionRows wraps a long reason over a few rows.
func (f frame) conditionRows() []string {
	const maxRows = 3
	style := map[status.State]lipgloss.Style{
		status.Earning: good, status.Degraded: warning, status.Paused: warning, status.Starting: warning, status.NotEarning: bad,
	}[f.Condition.State]
	rows := strings.Split(ansi.Wrap(report.Printable(f.Condition.String()), max(f.width-labelWidth, 1), ""), "\n")
	if len(rows) > maxRows {
		rows = append(rows[:maxRows-1], strings.Join(rows[maxRows-1:], " "))
	}
	label := "State"
	for i, text := range rows {
		rows[i], label = f.row(label, style.Bold(true).Render(text)), ""
	}
	return rows
}

func (f frame) poolRow() string {
	p := f.Pool()
	items := []string{string(p.State) + " " + p.Name}
	if len(f.Pools) > 1 {
		items[0] += fmt.Sprintf(" (%d of %d)", f.CurrentPool+1, len(f.Pools))
	}
	if p.LatencySeconds > 0 {
		items = append(items, fmt.Sprintf("latency %.1f ms", 1000*p.LatencySeconds))
	}
	if p.Job != "" {
		items = append(items, "diff "+report.Difficulty(p.Difficulty), fmt.Sprint("block ", p.Height))
	}
	return f.row("Pool", items...)
}

func (f frame) rate(perSecond float64) string { return report.Rate(perSecond, f.Unit) }

func (f frame) rateRow() string {
	implied := "no share yet"
	if n := f.Shares.Accepted; n > 0 {
		// Shares are a Poisson count, so the margin of one standard deviation is 1/sqrt(n).
		implied = fmt.Sprintf("shares imply %s ±%.0f%%", f.rate(f.ImpliedRate), math.Ceil(100/math.Sqrt(float64(n))))
	}
	return f.row("Rate", strong.Render(f.rate(f.Rate)), "mean "+f.rate(f.MeanRate), implied)
}

func (f frame) shareRow() string {
	count := func(n int, what string, style lipgloss.Style) string {
		if n == 0 {
			style = plain
		}
		return style.Render(fmt.Sprintf("%d %s", n, what))
	}
	s := f.Shares
	items := []string{count(s.Accepted, "accepted", good), count(s.Rejected, "rejected", bad), count(s.Stale(), "stale", warning)}
	items = append(items, count(s.Unanswered, "unanswered", bad), count(s.Invalid, "invalid", bad))
	if s.Trial > 0 {
		items = append(items, count(s.Trial, "trial", plain))
	}
	if f.Solved > 0 {
		items = slices.Insert(items, 1, good.Bold(true).Render(report.Count(f.Solved, "block")))
	}
	if last := f.Pool().LastShare; !last.IsZero() {
		items = append(items, "last "+duration(f.Time.Sub(last).Seconds())+" ago")
	}
	return f.row("Shares", items...)
}

func (f frame) log(room int) (rows []string) {
	for _, line := range f.lines[max(len(f.lines)-room, 0):] {
		style := plain
		switch {
		case line.Level >= slog.LevelError:
			style = bad
		case line.Level >= slog.LevelWarn:
			style = warning
		case line.Level < slog.LevelInfo:
			style = faint
		}
		rows = append(rows, faint.Render(line.Time.Format(time.TimeOnly))+" "+style.Render(ansi.Truncate(line.Text, f.width, "")))
	}
	return rows
}

// duration shows the two largest units.
func duration(seconds float64) string {
	switch s := int(seconds); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm %02ds", s/60, s%60)
	case s < 86400:
		return fmt.Sprintf("%dh %02dm", s/3600, s/60%60)
	default:
		return fmt.Sprintf("%dd %02dh", s/86400, s/3600%24)
	}
}
