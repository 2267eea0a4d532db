package dashboard

import (
	"fmt"
	"math"
	"strings"

	"adit/internal/report"
	"adit/internal/rig/status"
)

var blocks = []rune(" ▁▂▃▄▅▆▇█")

// recent returns one value from each of the latest samples.
func (f frame) recent(most int, value func(status.Sample) float64) (values []float64) {
	for _, s := range f.history[max(len(f.history)-most, 0):] {
		values = append(values, value(s))
	}
	return values
}

// top is the upper end of a scale from 0. It leaves room above the values, so that rows of graphs stay apart.
func top(values []float64) (highest float64) {
	for _, v := range values {
		highest = max(highest, v)
	}
	return highest * 8 / 7
}

// bars draws a column for each value, and returns the rows from the top.
func bars(values []float64, top float64, height int) []string {
	steps := len(blocks) - 1
	rows := make([]string, height)
	for y := range rows {
		var row strings.Builder
		for _, v := range values {
			level := 0
			if v > 0 {
				level = max(int(math.Round(v/top*float64(height*steps))), 1)
			}
			row.WriteRune(blocks[min(max(level-(height-1-y)*steps, 0), steps)])
		}
		rows[y] = row.String()
	}
	return rows
}

func (f frame) rateChart(height int) []string {
	axisWidth := len("9999.99 k/s" + f.Unit)
	width := max(f.width-axisWidth-2, 0)
	rates := f.recent(width, func(s status.Sample) float64 { return s.Rate })
	scale := top(rates)
	title := "Total rate"
	if len(f.ByAlgorithm()) > 1 {
		title += " of " + f.Algorithm
	}
	rows := []string{f.rule(title + ", last " + report.Duration(float64(width)))}
	for y, row := range bars(rates, scale, height) {
		label := map[int]string{0: report.Rate(scale, f.Unit), height - 1: "0"}[y]
		rows = append(rows, faint.Render(fmt.Sprintf("%*s │", axisWidth, label))+accent.Render(row))
	}
	return rows
}
