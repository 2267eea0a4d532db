package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestCompletion(t *testing.T) {
	const noFiles, files = ":4", ":0" // cobra's last line to the shell
	for line, want := range map[string][]string{
		"dem":                          {"demo", noFiles},
		"-a gostc":                     {"gostcoin", noFiles},
		"--algo=bitcoi":                {"bitcoin", noFiles},
		"-o a -u b -q --pool-algo tri": {"tribus", noFiles},
		"-o a -u b -p c --max-t":       {"--max-temp", noFiles},
		"-o a --ur":                    {"--url", noFiles},
		"--no-autotune --intens":       {"--intensity", noFiles},
		"-c rig":                       {files},
		"-k pad":                       {files},
		"-u rig":                       {noFiles},
		"-d 0,c":                       {"0,cpu", noFiles},
		"--log-format j":               {"json", noFiles},
		"demo -a x11,tri":              {noFiles},
		"demo --cpu-path int":          {"interpreter", noFiles},
		"bench -a x11,tri":             {"x11,tribus", noFiles},
		"selftest -a all":              {"allium", "all", noFiles},
	} {
		output := check(t, brokenDriver, "__completeNoDesc "+line, exitOK)
		answer, _, _ := strings.Cut(output, "Completion ended")
		if got := strings.Fields(answer); !slices.Equal(got, want) {
			t.Errorf("adit %s completes to %q, want %q", line, got, want)
		}
	}
}
