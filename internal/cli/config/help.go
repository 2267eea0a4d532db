package config

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Help lists the options by section.
func Help() string {
	const nameWidth, helpWidth = 34, 66
	var out strings.Builder
	for _, s := range sections {
		if s.title != "" {
			fmt.Fprintf(&out, "\n%s:\n", s.title)
		}
		for _, o := range s.options {
			if o.help == "" {
				continue
			}
			short := "   "
			if o.short != 0 {
				short = "-" + string(o.short) + ","
			}
			name := fmt.Sprintf("  %s --%s %s", short, o.name, o.value)
			for line := range strings.SplitSeq(wrap(o.help, helpWidth), "\n") {
				fmt.Fprintf(&out, "%-*s%s\n", nameWidth, name, line)
				name = ""
			}
		}
	}
	return out.String()
}

// wrap breaks lines at spaces only, so that no option's name is cut at a hyphen.
func wrap(text string, width int) string {
	const fixedHyphen = "\u2011"
	return strings.ReplaceAll(ansi.Wordwrap(strings.ReplaceAll(text, "-", fixedHyphen), width, ""), fixedHyphen, "-")
}
