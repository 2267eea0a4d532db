package main

import (
	"fmt"
	"html"
	"io/fs"
	"strings"
)

// speedChart draws a bar for each ratio, across a line where the peer is. It has no background, and its colours are
// mid tones, so that it reads on a light page and on a dark one.
func speedChart(root fs.FS) (string, error) {
	speeds, err := headlineRates(root)
	if err != nil {
		return "", err
	}
	const (
		width, left, right = 540, 112, 56
		top, pitch, bar    = 26, 24, 16
		ink, paint         = "#757f89", "#3b8eea"
	)
	longest := 1.0
	for _, s := range speeds {
		longest = max(longest, s.ratio())
	}
	scale, height := (width-left-right)/longest, top+pitch*len(speeds)

	var svg strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	line(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="14" fill="%s">`, width, height, ink)
	line(`<!-- go run ./internal/docgen draws this from docs/data. -->`)
	line(`<title>adit's rate as a multiple of its best open peer's</title>`)
	for i, s := range speeds {
		y, length := top+pitch*i, scale*s.ratio()
		line(`<text x="%d" y="%d" text-anchor="end">%s</text>`, left-8, y+bar-3, html.EscapeString(s.Algorithm))
		line(`<rect x="%d" y="%d" width="%.0f" height="%d" rx="2" fill="%s"/>`, left, y, length, bar, paint)
		line(`<text x="%.0f" y="%d" font-weight="bold">%.2f×</text>`, left+max(length, scale)+6, y+bar-3, s.ratio())
	}
	line(`<path d="M%.0f %d V%d" stroke="%s" stroke-width="2"/>`, left+scale, top-7, height-3, ink)
	line(`<text x="%.0f" y="%d" text-anchor="middle">peer</text>`, left+scale, top-12)
	line(`</svg>`)
	return svg.String(), nil
}
