package algo_test

import (
	"encoding/binary"
	"strings"
	"testing"

	"adit/internal/algo"
	"adit/internal/algo/vectors"
	"adit/internal/compiler/scalar"
	"adit/internal/device/devicetest"
	"adit/internal/work"
)

func TestAlgorithmsWithAParameterGiveTheKnownHashes(t *testing.T) {
	for name, rows := range map[string][]vectors.Pow{
		"scrypt:6":                    vectors.Pows("scrypt:6"),
		"scrypt:9":                    vectors.Pows("scrypt")[:1],
		"SCRYPT:10":                   append(vectors.Pows("scrypt:10"), vectors.Blocks("scrypt:10")[0].Pow),
		"scrypt:14":                   vectors.Pows("scrypt:14")[:1],
		"scrypt-jane:8":               vectors.Pows("scrypt-jane:8"),
		"scrypt-jane:14":              vectors.Pows("scrypt-jane:14")[:1],
		"scrypt-jane:0,8,8":           vectors.Pows("scrypt-jane:8"),
		"scrypt-jane:YAC":             vectors.Pows("scrypt-jane"),
		"scrypt-jane:1367991200,4,30": vectors.Pows("scrypt-jane"),
	} {
		t.Run(name, func(t *testing.T) {
			if len(rows) == 0 {
				t.Fatal("no known answers")
			}
			for _, row := range rows {
				checkHash(t, devicetest.Algorithm(t, name), row)
			}
		})
	}
}

func TestBadParametersAreRefused(t *testing.T) {
	for name, want := range map[string]string{
		"scrypt:":             "a factor from 0 to 22",
		"scrypt:-1":           "a factor from 0 to 22",
		"scrypt:1024":         "past the limit of 22, at which each hash takes 1024 MiB",
		"scrypt-jane:23":      "past the limit",
		"scrypt-jane:1,23,30": "past the limit",
		"scrypt-jane:1,5,4":   "MIN no more than MAX",
		"scrypt-jane:1,2":     "START,MIN,MAX",
		"scrypt-jane:btc":     "one of yac, ",
		"phi2:84":             "80 or 144",
		"x11:3":               "x11 takes no parameters",
	} {
		if _, err := algo.Lookup(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestAHeaderCannotAskForTooMuchMemory(t *testing.T) {
	header := make([]byte, 80)
	binary.LittleEndian.PutUint32(header[68:], 1<<32-1)
	if _, err := devicetest.Algorithm(t, "scrypt-jane").Hash(scalar.Native, work.Header{Bytes: header}); err == nil || !strings.Contains(err.Error(), "past the limit") {
		t.Errorf("got %v", err)
	}
}

func TestEveryKnownAnswerBelongsToOneProgram(t *testing.T) {
	forEach(t, func(t *testing.T, a *algo.Algorithm) {
		scans := 0
		for _, p := range a.KnownPrograms() {
			scans += len(algo.AnswersOf(p).Scans)
		}
		if want := len(vectors.Scans(a.Name)); scans != want {
			t.Errorf("its programs have %d scans, not %d", scans, want)
		}
	})
}

func TestABlobPicksItsProgram(t *testing.T) {
	for _, c := range []struct {
		version byte
		size    int
		want    string
	}{
		{4, 76, "stellite"}, {4, 77, "cryptonight-xtl/77"}, {3, 76, "cryptonight-v1/76"}, {1, 128, "cryptonight/128"},
		{5, 76, "a stellite blob of version 5 needs a later hash"}, {4, 75, "a stellite blob has 76 to 128 bytes, not 75"}, {4, 129, "a stellite blob has 76"},
	} {
		p, err := devicetest.Algorithm(t, "stellite").Program(work.Header{Bytes: append([]byte{c.version}, make([]byte, c.size-1)...)})
		if err == nil && p.Info().Name != c.want || err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("version %d, %d bytes: got %v, %v; want %s", c.version, c.size, p, err, c.want)
		}
	}
}
