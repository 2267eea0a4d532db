package algo_test

import (
	"strings"
	"testing"

	"adit/internal/algo"
	"adit/internal/algo/vectors"
	"adit/internal/device/devicetest"
)

func TestYespowersParametersGiveTheCoinsHashes(t *testing.T) {
	for coin, name := range map[string]string{
		"yespowerr16": "yespower:4096,16",
		"yespowerurx": "YesPower:,,UraniumX",
		"yescrypt":    "yescrypt:2048",
		"yescryptr8":  "yescrypt:2048,8,Client Key",
		"power2b":     "yespower-b2b:2048,32,Now I am become Death, the destroyer of worlds",
	} {
		checkHash(t, devicetest.Algorithm(t, name), vectors.Pows(coin)[0])
	}
}

func TestYespowerRefusesBadParameters(t *testing.T) {
	for name, want := range map[string]string{
		"yespower:2000,8":                        "power of two from 1024 up",
		"yespower:512,8":                         "power of two from 1024 up",
		"yescrypt:2048,33":                       "r is 8 to 32",
		"yespower:x":                             "takes N,r",
		"yespower:65536,32":                      "limit of 128 MiB",
		"yespower:4611686018427387904":           "limit of 128 MiB",
		"yespower:,,a\nb":                        "printable",
		"yespower:,," + strings.Repeat("k", 129): "at most 128 bytes",
		"yespowerr16:2048":                       "takes no parameters",
	} {
		if _, err := algo.Lookup(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", name, err, want)
		}
	}
}
