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

	view     view
	cursor   int   // in the view's list
	scrolled int   // lines back from the log's end
	refusal  error // of the last order, until the next key
}

func (f frame) render() string {
	rows := f.top()
	if room := f.height - len(rows) - 1; room > 0 {
		title := "Log"
		if f.scrolled > 0 {
			title += fmt.Sprintf(", %s back", report.Count(f.scrolled, "line")) + faint.Render(" · End returns")
		}
		rows = append(append(rows, f.rule(title)), f.log(room)...)
	}
	rows = rows[:max(min(len(rows), f.height), 0)]
	for i, row := range rows {
		rows[i] = ansi.Truncate(row, f.width, "…")
	}
	return strings.Join(rows, "\n")
}

// top is all above the log. The summary and the list get the room they need, then the log a few lines, and the chart
// shares what is left with the log.
func (f frame) top() []string {
	const minLog, minChart, maxChart = 4, 4, 10
	rows := f.summary()
	if f.view == help {
		rows = rows[:1]
	}
	room := f.height - len(rows) - 1
	switch f.view {
	case help:
		return slices.Concat(rows, []string{f.rule("Keys" + faint.Render(" · Esc returns"))}, keyRows())
	case poolList:
		return slices.Concat(rows, []string{f.rule("Pools" + faint.Render(" · ↑↓ choose · Enter switches · Esc returns"))}, f.poolTable(room))
	case deviceList:
		return slices.Concat(rows, []string{f.rule("Devices" + faint.Render(" · ↑↓ choose · Enter pauses or resumes · Esc returns"))}, f.deviceTable(room))
	}
	rows = slices.Concat(rows, []string{f.rule("Devices")}, f.deviceTable(room))
	if room := min((f.height-len(rows)-minLog)/2-1, maxChart); room >= minChart {
		rows = append(rows, f.rateChart(room)...)
	}
	return rows
}

func (f frame) logRoom() int { return max(f.height-len(f.top())-1, 0) }

func keyRows() (rows []string) {
	for _, key := range [][2]string{
		{"p", "Pause all devices, or resume them"},
		{"d", "List the devices, to pause or resume one"},
		{"o", "List the pools, to switch to one"},
		{"r", "Read the config again"},
		{"↑ ↓ PgUp PgDn", "Scroll the log, or move in a list"},
		{"Home End", "Go to its start or its end"},
		{"? h", "Show this help"},
		{"q Ctrl-C", "Stop mining"},
	} {
		rows = append(rows, strong.Render(fmt.Sprintf("%-15s", key[0]))+key[1])
	}
	return rows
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
	rows := append([]string{f.title()}, f.conditionRows()...)
	if f.refusal != nil {
		rows = append(rows, f.row("Failed", bad.Render(report.Printable(f.refusal.Error()))))
	}
	if f.KWh > 0 {
		rows = append(rows, f.row("Energy", report.Energy(f.KWh, f.Cost)))
	}
	// Many groups get a row each, so that the devices and the log keep their room.
	const groupRows, otherRows = 4, 7
	brief := len(f.Groups) > 1 && len(rows)+groupRows*len(f.Groups)+len(f.Devices)+otherRows > f.height
	for _, g := range f.AllGroups() {
		if brief {
			rows = append(rows, f.briefRow(g))
			continue
		}
		if f.Groups != nil {
			rows = append(rows, f.rule(strong.Render(g.Title())))
		}
		rows = append(rows, f.poolRow(g), f.rateRow(g), f.shareRow(g))
	}
	return rows
}

func (f frame) title() string {
	var algorithms []string
	for _, g := range f.ByAlgorithm() {
		algorithms = append(algorithms, g.Algorithm)
	}
	dot := faint.Render(" · ")
	title := accent.Bold(true).Render("adit") + " " + f.Version + dot + strong.Render(strings.Join(algorithms, ", ")) + dot + "up " + report.Duration(f.UptimeSeconds)
	pause := "p pauses"
	if f.PausedByOperator() {
		pause = "p resumes"
	}
	for _, hint := range []string{pause + " · o pools · ? help · q quits", "? help · q quits", "q quits"} {
		if room := f.width - ansi.StringWidth(title); room > ansi.StringWidth(hint) {
			return title + faint.Render(fmt.Sprintf("%*s", room, hint))
		}
	}
	return title
}

func (f frame) briefRow(g status.Group) string {
	p := f.Pools[g.CurrentPool]
	return f.row("Group", strong.Render(g.Title()), report.Rate(g.Rate, g.Unit), fmt.Sprintf("%d accepted", g.Shares.Accepted), string(p.State)+" "+p.Name)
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

func (f frame) poolRow(g status.Group) string {
	p := f.Pools[g.CurrentPool]
	items := []string{string(p.State) + " " + p.Name}
	if len(g.Pools) > 1 {
		items[0] += fmt.Sprintf(" (%d of %d)", slices.Index(g.Pools, g.CurrentPool)+1, len(g.Pools))
	}
	if p.BlockSeconds > 0 {
		items = append(items, "a block in about "+report.Duration(p.BlockSeconds))
	}
	if p.LatencySeconds > 0 {
		items = append(items, "latency "+latency(p))
	}
	if p.Job != "" {
		items = append(items, "diff "+report.Difficulty(p.Difficulty), fmt.Sprint("block ", p.Height))
	}
	return f.row("Pool", items...)
}

func (f frame) rateRow(g status.Group) string {
	implied := "no share yet"
	if n := g.ImpliedFrom; n > 0 {
		// Shares are a Poisson count, so the margin of one standard deviation is 1/sqrt(n).
		implied = fmt.Sprintf("shares imply %s ±%.0f%%", report.Rate(g.ImpliedRate, g.Unit), math.Ceil(100/math.Sqrt(float64(n))))
	}
	return f.row("Rate", strong.Render(report.Rate(g.Rate, g.Unit)), "mean "+report.Rate(g.MeanRate, g.Unit), implied)
}

func (f frame) shareRow(g status.Group) string {
	count := func(n int, what string, style lipgloss.Style) string {
		if n == 0 {
			style = plain
		}
		return style.Render(fmt.Sprintf("%d %s", n, what))
	}
	s := g.Shares
	items := []string{count(s.Accepted, "accepted", good), count(s.Rejected, "rejected", bad), count(s.Stale(), "stale", warning)}
	items = append(items, count(s.Unanswered, "unanswered", bad), count(s.Invalid, "invalid", bad))
	if s.Trial > 0 {
		items = append(items, count(s.Trial, "trial", plain))
	}
	if g.Solved > 0 {
		items = slices.Insert(items, 1, good.Bold(true).Render(report.Count(g.Solved, "block")))
	}
	if last := f.Pools[g.CurrentPool].LastShare; !last.IsZero() {
		items = append(items, "last "+report.Duration(f.Time.Sub(last).Seconds())+" ago")
	}
	return f.row("Shares", items...)
}

func (f frame) log(room int) (rows []string) {
	end := max(len(f.lines)-f.scrolled, 0)
	for _, line := range f.lines[max(end-room, 0):end] {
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
