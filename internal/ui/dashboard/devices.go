package dashboard

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"adit/internal/report"
	"adit/internal/rig/status"
)

const minGraphWidth = 10

func (f frame) columns() []column[status.Device] {
	return []column[status.Device]{
		{"Device", 10, lipgloss.Left, func(d status.Device) string { return strong.Render(d.Label) }},
		{"Name", 4, lipgloss.Left, func(d status.Device) string { return shortName(d.Name) }},
		{"Algorithm", 8, lipgloss.Left, f.algorithmOf},
		{"Rate", 9, lipgloss.Right, f.rateOrState},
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
		return report.Rate(d.Rate, f.GroupOf(d).Unit)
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
	return report.Efficiency(d.HashesPerJoule, f.GroupOf(d).Unit)
}

// algorithmOf is left out where all devices are of one group.
func (f frame) algorithmOf(d status.Device) string {
	if f.Groups == nil {
		return missing
	}
	return f.GroupOf(d).Algorithm
}

func (f frame) deviceTable(room int) []string {
	if len(f.Devices) == 0 {
		return []string{"Looking for devices…"}
	}
	if f.view == deviceList {
		return withCursor(f.deviceRows(f.width-cursorWidth), f.cursor, room)
	}
	return shorten(f.deviceRows(f.width), room)
}

func (f frame) deviceRows(width int) []string {
	rows, graphWidth := table(f.columns(), f.Devices, width, minGraphWidth)
	rows[0] += faint.Render(ansi.Truncate("Last "+report.Duration(float64(graphWidth)), graphWidth, ""))
	for i := range f.Devices {
		rates := f.recent(graphWidth, func(s status.Sample) float64 { return s.Devices[i].Rate })
		rows[1+i] += accent.Render(bars(rates, top(rates), 1)[0])
	}
	return rows
}
