package main

import (
	"cmp"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"adit/internal/device/devicetest"
	"adit/internal/testenv"
)

// verdicts is a pool's own count of the shares that it got.
type verdicts struct{ Valid, Stale, Invalid int }

// easyDifficulty gives one CPU thread about 40 shares a second, whether it runs AVX-512 or the interpreter. A slow
// hash gives fewer, so that a wrong one would not pass by luck.
func easyDifficulty(t *testing.T, algorithm string) float64 {
	var bench struct {
		Rate float64 `json:"hashes_per_second"`
	}
	line, err := command(t, "adit", "bench", "-a", algorithm, "-d", "cpu", "--cpu-threads", "1", "--time-limit", "0.2", "--json").Output()
	if err != nil || json.Unmarshal(line, &bench) != nil {
		t.Fatalf("bench printed %q, error %v", line, err)
	}
	const leastHashes = 16
	return max(bench.Rate/40, leastHashes) / (1 << 32) * devicetest.Algorithm(t, algorithm).DifficultyFactor
}

// foundationSettings are the argument of foundation-pool.js.
type foundationSettings struct {
	Algorithm       string  `json:"algorithm"`
	Difficulty      float64 `json:"difficulty"`
	FinalDifficulty float64 `json:"finalDifficulty"`
	TLS             bool    `json:"tls"`
	Port            string  `json:"port"`
	NodePort        string  `json:"nodePort"`
	Address         string  `json:"address"`
	Height          int     `json:"height,omitempty"` // in place of the node's
}

func settingsFor(t *testing.T, n node, algorithm string) foundationSettings {
	poolsName := map[string]string{"keccakc": "keccak", "dmd-gr": "groestl"}
	difficulty := easyDifficulty(t, algorithm)
	return foundationSettings{cmp.Or(poolsName[algorithm], algorithm), difficulty, difficulty, false, testenv.FreePort(t), n.port, payoutAddress, 0}
}

// writeCertificate leaves Go's test certificate for 127.0.0.1 where the pool looks for it, and returns its path.
func writeCertificate(t *testing.T, dir string) string {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err == nil {
		err = os.CopyFS(dir, fstest.MapFS{
			"certificates/key.pem":  {Data: pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})},
			"certificates/cert.pem": {Data: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})},
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, "certificates", "cert.pem")
}

// startFoundation returns the options that mine on a foundation-stratum pool, and a function that stops it.
func startFoundation(t *testing.T, settings foundationSettings) (options []string, stop func() verdicts) {
	script, err := filepath.Abs("testdata/foundation-pool.js")
	argument, jsonErr := json.Marshal(settings)
	if err := cmp.Or(err, jsonErr); err != nil {
		t.Fatal(err)
	}
	cmd := command(t, testenv.Program(t, "foundation-node"), script, string(argument))
	cmd.Dir = t.TempDir()
	options = []string{"-o", "stratum+tcp://127.0.0.1:" + settings.Port}
	if settings.TLS {
		options = []string{"-o", "stratum+ssl://127.0.0.1:" + settings.Port, "--cert", writeCertificate(t, cmd.Dir)}
	}
	return append(options, "-u", "rig.1", "-p", "x", "-b", "0", "-r", "0"), startJudge(t, cmd)
}

// startJudge starts one of the pools in testdata, and returns a function that stops it.
func startJudge(t *testing.T, cmd *exec.Cmd) (stop func() verdicts) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	lines := startReading(t, cmd)
	if !lines.Scan() || lines.Text() != "started" {
		t.Fatalf("the pool did not start: %q", lines.Text())
	}
	return func() (v verdicts) {
		stdin.Close()
		if !lines.Scan() || json.Unmarshal(lines.Bytes(), &v) != nil {
			t.Fatalf("the pool gave no count: %q", lines.Text())
		}
		return v
	}
}

// mineAccepted mines until the pool has accepted some shares, and returns the log.
func mineAccepted(t *testing.T, settings foundationSettings, algorithm string, shares int) string {
	options, stop := startFoundation(t, settings)
	log := mineUntil(t, shares, "(yes!)", append(options, "-a", algorithm)...)
	checkNoneRefused(t, stop(), log)
	return log
}

func checkNoneRefused(t *testing.T, got verdicts, log string) {
	t.Helper()
	t.Logf("the pool's count: %+v", got)
	summary := regexp.MustCompile(fmt.Sprintf(`Shares: %d accepted, 0 rejected, 0 invalid, \d+ stale, 0 unanswered`, got.Valid))
	if got.Stale > 0 || got.Invalid != strings.Count(log, "refused a trial share") || got.Invalid > 1 || !summary.MatchString(log) {
		t.Errorf("the miner's log:\n%s", log)
	}
}

func TestFoundationStratum(t *testing.T) {
	testenv.Program(t, "foundation-node")
	n := startLitecoind(t)

	for shares, algorithms := range map[int][]string{
		50: {"sha256d", "skein"},
		5:  {"quark", "qubit", "nist5", "c11", "x11", "x13", "x15", "x16r", "x16rv2", "keccakc", "dmd-gr", "scrypt", "allium", "ghostrider"},
	} {
		for _, algorithm := range algorithms {
			t.Run("accepts every share of "+algorithm, func(t *testing.T) {
				t.Parallel()
				if log := mineAccepted(t, settingsFor(t, n, algorithm), algorithm, shares); !strings.Contains(log, " 0 stale") {
					t.Errorf("shares were withheld:\n%s", log)
				}
			})
		}
	}

	t.Run("has its higher factor for blake learned", func(t *testing.T) {
		t.Parallel()
		settings := settingsFor(t, n, "blake")
		settings.Difficulty, settings.FinalDifficulty = 256*settings.Difficulty, 256*settings.Difficulty
		if log := mineAccepted(t, settings, "blake", 20); !strings.Contains(log, "has the difficulty factor 256") {
			t.Errorf("the miner's log:\n%s", log)
		}
	})

	t.Run("accepts minotaurx, on a scale of its own", func(t *testing.T) {
		t.Parallel()
		settings := settingsFor(t, n, "minotaurx")
		settings.Difficulty, settings.FinalDifficulty = 4096*settings.Difficulty, 4096*settings.Difficulty
		mineAccepted(t, settings, "minotaurx", 5)
	})

	t.Run("accepts shares over TLS", func(t *testing.T) {
		t.Parallel()
		settings := settingsFor(t, n, "sha256d")
		settings.TLS = true
		mineAccepted(t, settings, "sha256d", 10)
	})

	for name, change := range map[string]float64{"rise": 1.5, "cut": 1 / 1.5} {
		t.Run("accepts shares through a vardiff "+name, func(t *testing.T) {
			t.Parallel()
			settings := settingsFor(t, n, "sha256d")
			settings.FinalDifficulty *= change
			options, stop := startFoundation(t, settings)
			output, err := command(t, "adit", append(options, "-a", "sha256d", "-d", "cpu", "--cpu-threads", "1", "--time-limit", "5")...).Output()
			if err != nil {
				t.Fatal(err)
			}
			log := string(output)
			checkNoneRefused(t, stop(), log)
			if parts := strings.Split(log, "Stratum difficulty set to"); len(parts) < 3 || !strings.Contains(parts[2], "(yes!)") {
				t.Errorf("no share came after a change:\n%s", log)
			}
		})
	}

	for diagnosis, c := range map[string]struct {
		pools string
		args  []string
	}{
		"leave out -f and -m":             {"sha256d", []string{"-a", "sha256d", "-f", "4"}},
		"check that this port is for c11": {"x11", []string{"-a", "c11"}},
	} {
		t.Run("refusals lead to "+diagnosis, func(t *testing.T) {
			t.Parallel()
			options, stop := startFoundation(t, settingsFor(t, n, c.pools))
			log := mineUntil(t, 1, " of the last ", append(options, c.args...)...)
			if got := stop(); got.Invalid < 8 || !strings.Contains(log, diagnosis) {
				t.Errorf("the pool's count: %+v\n%s", got, log)
			}
		})
	}
}
