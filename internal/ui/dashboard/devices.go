package dashboard

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"adit/internal/report"
	"adit/internal/rig/status"
)

const (
	gap           = "  "
	minGraphWidth = 10
	missing       = "-"
)

type column struct {
	title    string
	priority int // when the window is narrow, the lowest is dropped first
	align    lipgloss.Position
	cell     func(status.Device) string
}

func (f frame) columns() []column {
	return []column{
		{"Device", 9, lipgloss.Left, func(d status.Device) string { return strong.Render(d.Label) }},
		{"Name", 4, lipgloss.Left, func(d status.Device) string { return shortName(d.Name) }},
		{"Rate", 8, lipgloss.Right, f.rateOrState},
		{"Temp", 7, lipgloss.Right, func(d status.Device) string { return sensor(d.Sensors.Celsius, 1, "°C") }},
		{"Fan", 3, lipgloss.Right, func(d status.Device) string { return sensor(d.Sensors.FanPercent, 1, "%") }},
		{"Power", 6, lipgloss.Right, func(d status.Device) string { return sensor(d.Sensors.Milliwatts, 1000, " W") }},
		{"Core", 1, lipgloss.Right, func(d status.Device) string { return sensor(d.Sensors.CoreMHz, 1, " MHz") }},
		{"Memory", 0, lipgloss.Right, func(d status.Device) string { return sensor(d.Sensors.MemoryMHz, 1, " MHz") }},
		{"Efficiency", 2, lipgloss.Right, f.efficiency},
		{"Acc/Rej/Inv", 5, lipgloss.Right, func(d status.Device) string {
			return fmt.Sprintf("%d/%d/%d", d.Shares.Accepted, d.Shares.Rejected, d.Shares.Invalid)
		}},
	}
}

func shortName(name string) string {
	return ansi.Truncate(strings.TrimPrefix(strings.TrimPrefix(name, "NVIDIA "), "GeForce "), 24, "…")
}

func (f frame) rateOrState(d status.Device) string {
	switch d.State {
	case status.DeviceHashing:
		return f.rate(d.Rate)
	case status.DeviceRestarting, status.DeviceDropped:
		return bad.Render(string(d.State))
	}
	return warning.Render(string(d.State))
}

func sensor(value *int, per int, unit string) string {
	if value == nil {
		return missing
	}
	return fmt.Sprint(*value/per, unit)
}

func (f frame) efficiency(d status.Device) string {
	if d.HashesPerJoule == 0 {
		return missing
	}
	return report.Efficiency(d.HashesPerJoule, f.Unit)
}

// A filledColumn has its title and then a cell for each device.
type filledColumn struct {
	column
	cells []string
	width int
}

// fitColumns drops the columns that are empty, and then those of the lowest priority until the graph has room.
func (f frame) fitColumns() (filled []filledColumn, graphWidth int) {
	graphWidth = f.width
	for _, c := range f.columns() {
		fc := filledColumn{c, []string{faint.Render(c.title)}, len(c.title)}
		for _, d := range f.Devices {
			cell := c.cell(d)
			fc.cells, fc.width = append(fc.cells, cell), max(fc.width, ansi.StringWidth(cell))
		}
		if slices.ContainsFunc(fc.cells[1:], func(cell string) bool { return cell != missing }) {
			filled, graphWidth = append(filled, fc), graphWidth-fc.width-len(gap)
		}
	}
	for priority := 0; graphWidth < minGraphWidth && len(filled) > 2; priority++ {
		if i := slices.IndexFunc(filled, func(c filledColumn) bool { return c.priority == priority }); i >= 0 {
			graphWidth += filled[i].width + len(gap)
			filled = slices.Delete(filled, i, i+1)
		}
	}
	return filled, max(graphWidth, 0)
}

func (f frame) deviceTable(room int) []string {
	if len(f.Devices) == 0 {
		return []string{"Looking for devices…"}
	}
	filled, graphWidth := f.fitColumns()
	rows := make([]string, 1+len(f.Devices))
	for i := range rows {
		for _, c := range filled {
			rows[i] += lipgloss.PlaceHorizontal(c.width, c.align, c.cells[i]) + gap
		}
		if i == 0 {
			rows[i] += faint.Render(ansi.Truncate("Last "+duration(float64(graphWidth)), graphWidth, ""))
			continue
		}
		rates := f.recent(graphWidth, func(s status.Sample) float64 { return s.Devices[i-1].Rate })
		rows[i] += accent.Render(bars(rates, top(rates), 1)[0])
	}
	if shown := room - 2; len(rows) > room && shown >= 0 {
		rows = append(rows[:1+shown], faint.Render(fmt.Sprintf("and %d more", len(f.Devices)-shown)))
	}
	return rows
}
