package report

import (
	"log/slog"
	"regexp"
	"strings"
	"testing"
)

func TestRateChangesUnitAtTenThousand(t *testing.T) {
	for rate, want := range map[float64]string{
		0: "0.00 H/s", 9999: "9999.00 H/s", 1e4: "10.00 kH/s", 1840310: "1840.31 kH/s", 62.6e6: "62.60 MH/s",
		7411e6: "7411.00 MH/s", 26.1e9: "26.10 GH/s", 2e17: "200000.00 TH/s",
	} {
		if got := Rate(rate, "H"); got != want {
			t.Errorf("Rate(%g) = %q, want %q", rate, got, want)
		}
	}
}

func TestDifficultyNeverShowsOnlyZeros(t *testing.T) {
	for d, want := range map[float64]string{0: "0.000", 56.7891: "56.789", 0.001: "0.001", 0.000158: "0.000158"} {
		if got := Difficulty(d); got != want {
			t.Errorf("Difficulty(%g) = %q, want %q", d, got, want)
		}
	}
}

func TestLogWritesOneHarmlessLine(t *testing.T) {
	var out strings.Builder
	log := NewLog(&out, slog.LevelInfo)
	log.Routinef("hidden")
	log.Infof("%s", "a\x1b[2J\nb\u009b\u202e\a")
	if !regexp.MustCompile(`^\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\] a\[2J b\n$`).MatchString(out.String()) {
		t.Errorf("logged %q", out.String())
	}
}

func TestJSONCarriesTheFieldsAndPlainLinesDoNot(t *testing.T) {
	var lines, objects strings.Builder
	LogTo(Lines(&lines, LevelRoutine), JSON(&objects, LevelRoutine)).With(slog.Float64("rate", 1.5)).Routinef("a \"b\"\n")
	if !strings.HasSuffix(lines.String(), "] a \"b\" \n") || !strings.HasSuffix(objects.String(), `"level":"INFO","msg":"a \"b\" ","rate":1.5}`+"\n") {
		t.Errorf("%q and %q", lines.String(), objects.String())
	}
}
