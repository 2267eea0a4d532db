package cli

import (
	"fmt"
	"slices"
	"strings"

	"adit/internal/device"
	"adit/internal/report"
)

// A benchTable has a row for each algorithm and a column for each device.
type benchTable struct {
	devices []device.Info
	rows    []benchRow
}

func (t benchTable) String() string {
	var out strings.Builder
	line := func(name string, rates []string, power func(device int) (watts, efficiency string), mark string) {
		fmt.Fprintf(&out, "%-14s", name)
		for i, rate := range rates {
			fmt.Fprintf(&out, "%14s", rate)
			if t.knowsPower(i) {
				watts, efficiency := power(i)
				fmt.Fprintf(&out, "%8s%14s", watts, efficiency)
			}
		}
		fmt.Fprintln(&out, mark)
	}

	var labels []string
	for _, info := range t.devices {
		fmt.Fprintln(&out, info)
		labels = append(labels, info.Label())
	}
	fmt.Fprintln(&out)
	line("Algorithm", labels, func(int) (string, string) { return "Power", "Efficiency" }, "")
	footnote := ""
	for _, row := range t.rows {
		mark := ""
		if orderedByJob(row.algorithm) {
			mark, footnote = " *", "\n* The job decides the order of the stages. This is a fixed order of about the average cost.\n"
		}
		line(row.algorithm.Name, row.rates(), row.power, mark)
	}
	out.WriteString(footnote)
	out.WriteString(t.datasets())

	for _, row := range t.rows {
		for i, m := range row.measurements {
			if m != nil && len(m.Parts) > 0 {
				fmt.Fprintf(&out, "\n%s on %s\n%s", m.Algorithm, labels[i], partsTable(m.Parts))
			}
		}
	}
	return out.String()
}

func (t benchTable) knowsPower(device int) bool {
	return slices.ContainsFunc(t.rows, func(r benchRow) bool { return r.measurements[device] != nil && r.measurements[device].Watts > 0 })
}

func (r benchRow) power(device int) (watts, efficiency string) {
	m := r.measurements[device]
	if m == nil || m.Watts == 0 {
		return "-", "-"
	}
	return fmt.Sprintf("%.0f W", m.Watts), report.Efficiency(m.HashesPerJoule, r.algorithm.Unit())
}

// datasets has a line for each that was built.
func (t benchTable) datasets() string {
	var lines, footnote string
	for _, row := range t.rows {
		for i, m := range row.measurements {
			if m == nil || m.Dataset == nil {
				continue
			}
			lines += fmt.Sprintf("%-14s%s: %s, built in %.2f s\n", m.Algorithm, t.devices[i].Label(), m.Dataset.Dataset, m.Dataset.Seconds)
			if m.Dataset.MadeUp {
				footnote = "\n~ On " + smallDataset + ", which fits the processor's cache, so mining is slower. --height builds a real one.\n"
			}
		}
	}
	if lines == "" {
		return ""
	}
	return footnote + "\n" + lines
}

func partsTable(parts []device.Cost) string {
	var out strings.Builder
	var total float64
	fmt.Fprintf(&out, "%10s %7s  %s\n", "ns a hash", "share", "stages")
	for _, p := range parts {
		fmt.Fprintf(&out, "%10.3f %6.1f%%  %s\n", p.Nanoseconds, p.Percent, strings.Join(p.Stages, ", "))
		total += p.Nanoseconds
	}
	fmt.Fprintf(&out, "%10.3f %7s  in all, with each part running alone\n", total, "")
	return out.String()
}

// unprofiled lists the devices that have a measurement without parts.
func (t benchTable) unprofiled() (infos []device.Info) {
	for i, info := range t.devices {
		if slices.ContainsFunc(t.rows, func(r benchRow) bool {
			m := r.measurements[i]
			return m != nil && !m.tooSmall && len(m.Parts) == 0
		}) {
			infos = append(infos, info)
		}
	}
	return infos
}
