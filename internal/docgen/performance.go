package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"
)

var (
	minedToday = []string{"kawpow", "etchash", "autolykos2", "karlsenhashv2"}
	ofCcminer  = []string{"whirlpool", "gostcoin", "tribus", "x15", "quark", "blake2s", "skein"}
)

// fillBlocks replaces what stands between <!-- docgen: NAME --> and <!-- end --> in a page.
func fillBlocks(root fs.FS, path string, blocks map[string]string) (string, error) {
	text, err := fs.ReadFile(root, path)
	if err != nil {
		return "", err
	}
	page := string(text)
	for name, block := range blocks {
		start, end := "<!-- docgen: "+name+" -->\n", "<!-- end -->"
		before, rest, _ := strings.Cut(page, start)
		_, after, found := strings.Cut(rest, end)
		if !found {
			return "", fmt.Errorf("it has no block named %s", name)
		}
		page = before + start + block + end + after
	}
	return page, nil
}

// figure has three digits, or all those before the point. One that is unknown is empty.
func figure(x float64) string {
	if x == 0 || math.IsInf(x, 0) {
		return ""
	}
	return strconv.FormatFloat(x, 'f', max(2-int(math.Floor(math.Log10(x))), 0), 64)
}

// table aligns all columns but the first to the right.
func table(all rates, heads string, cells func(rate) []float64) string {
	var out strings.Builder
	fmt.Fprintf(&out, "| Algorithm | %s |\n| --- |%s\n", heads, strings.Repeat(" ---: |", strings.Count(heads, "|")+1))
	for _, r := range all {
		out.WriteString("| " + r.Algorithm)
		for _, x := range cells(r) {
			out.WriteString(" | " + figure(x))
		}
		out.WriteString(" |\n")
	}
	return out.String()
}

func (all rates) where(keep func(rate) bool) rates {
	return slices.DeleteFunc(slices.Clone(all), func(r rate) bool { return !keep(r) })
}

func performancePage(root fs.FS) (string, error) {
	all, readErr := readRates(root)
	headline, err := all.named(ofCcminer...)
	if err := cmp.Or(readErr, err); err != nil {
		return "", err
	}
	inUnits := func(unit float64) func(rate) []float64 {
		return func(r rate) []float64 {
			return []float64{r.Hashes / unit, r.peer / unit, r.ratio(), r.Watts, r.Hashes / r.Watts / unit * 1000}
		}
	}
	fast := all.where(func(r rate) bool { return r.Dataset == nil && r.Hashes >= 5e6 })
	return fillBlocks(root, "docs/performance.md", map[string]string{
		"datasets": table(all.where(func(r rate) bool { return r.Dataset != nil }), "MH/s | Peer | Ratio | W | kH/J | % of the ceiling | GiB", func(r rate) []float64 {
			return append(inUnits(1e6)(r), 100*r.Hashes/r.ceiling, r.Dataset.Bytes/(1<<30))
		}),
		"fast": fmt.Sprintf("The geometric mean of the ratios is **%.2f** over %s, and %.2f over the table.\n\n", headline.meanRatio(), strings.Join(ofCcminer, ", "), fast.meanRatio()) +
			table(fast, "MH/s | Peer | Ratio | W | kH/J", inUnits(1e6)),
		"slow": table(all.where(func(r rate) bool { return r.Hashes < 5e6 }), "kH/s | Peer | Ratio | W | H/J", inUnits(1e3)),
	})
}

func headlineRates(root fs.FS) (rates, error) {
	all, err := readRates(root)
	if err != nil {
		return nil, err
	}
	return all.named(slices.Concat(minedToday, ofCcminer)...)
}

func readme(root fs.FS) (string, error) {
	headline, err := headlineRates(root)
	if err != nil {
		return "", err
	}
	return fillBlocks(root, "README.md", map[string]string{
		"speed": table(headline, "MH/s | Peer | Ratio", func(r rate) []float64 { return []float64{r.Hashes / 1e6, r.peer / 1e6, r.ratio()} }) +
			fmt.Sprintf("\nThe geometric mean of the last seven, which are ccminer's, is %.1f.\n", headline[len(minedToday):].meanRatio()),
	})
}
