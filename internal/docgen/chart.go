package main

import (
	"errors"
	"fmt"
	"html"
	"io/fs"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A speed is a row of the README's table.
type speed struct {
	algorithm, ratioText string
	ratio                float64
}

var speedTable = regexp.MustCompile(`(?m)^\| Algorithm \| adit \| ccminer \| Ratio \|\n.*\n((?:\|.*\n)+)`)

func readSpeeds(readme string) (speeds []speed, err error) {
	table := speedTable.FindStringSubmatch(readme)
	if table == nil {
		return nil, errors.New("README.md has no table of Algorithm, adit, ccminer and Ratio")
	}
	for row := range strings.Lines(table[1]) {
		cells := strings.Split(strings.Trim(row, "| \n"), " | ")
		var figures []float64
		for _, cell := range cells[1:] {
			if x, err := strconv.ParseFloat(strings.ReplaceAll(cell, ",", ""), 64); err == nil && x > 0 {
				figures = append(figures, x)
			}
		}
		const rounding = 0.07 // half of the ratio's last digit, and a little for the rates' own
		if len(cells) != 4 || len(figures) != 3 || math.Abs(figures[0]/figures[1]-figures[2]) > rounding {
			return nil, fmt.Errorf("this row of README.md is not two rates and their ratio: %s", strings.TrimSpace(row))
		}
		speeds = append(speeds, speed{cells[0], cells[3], figures[2]})
	}
	return speeds, nil
}

// speedChart draws a bar for each ratio, across a line where ccminer is. It has no background, and its colours are
// mid tones, so that it reads on a light page and on a dark one.
func speedChart(root fs.FS) (string, error) {
	readme, err := fs.ReadFile(root, "README.md")
	if err != nil {
		return "", err
	}
	speeds, err := readSpeeds(string(readme))
	if err != nil {
		return "", err
	}
	const (
		width, left, right = 520, 96, 48
		top, pitch, bar    = 26, 24, 16
		ink, paint         = "#757f89", "#3b8eea"
	)
	longest := 1.0
	for _, s := range speeds {
		longest = max(longest, s.ratio)
	}
	scale, height := (width-left-right)/longest, top+pitch*len(speeds)

	var svg strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	line(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="14" fill="%s">`, width, height, ink)
	line(`<!-- go run ./internal/docgen draws this from the table in README.md. -->`)
	line(`<title>adit's rate as a multiple of ccminer's</title>`)
	for i, s := range speeds {
		y, length := top+pitch*i, scale*s.ratio
		line(`<text x="%d" y="%d" text-anchor="end">%s</text>`, left-8, y+bar-3, html.EscapeString(s.algorithm))
		line(`<rect x="%d" y="%d" width="%.0f" height="%d" rx="2" fill="%s"/>`, left, y, length, bar, paint)
		line(`<text x="%.0f" y="%d" font-weight="bold">%s×</text>`, left+max(length, scale)+6, y+bar-3, s.ratioText)
	}
	line(`<path d="M%.0f %d V%d" stroke="%s" stroke-width="2"/>`, left+scale, top-7, height-3, ink)
	line(`<text x="%.0f" y="%d" text-anchor="middle">ccminer</text>`, left+scale, top-12)
	line(`</svg>`)
	return svg.String(), nil
}
