//go:build linux && amd64

package packaging_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"adit/internal/cli/config"
	"adit/internal/device/devicetest"
	"adit/internal/pool/localpool"
	"adit/internal/report"
	"adit/internal/rig/status"
	"adit/internal/rig/status/statustest"
	"adit/internal/testenv"
	"adit/internal/ui/api"
)

// hostile would run a command or break out of a string, if anything took it for more than text.
const hostile = `s3cret "'\ $(touch ran) ` + "`touch ran`" + ` ;*|`

// A hiveRig is the package unpacked, with its paths and its port moved to the test's own.
type hiveRig struct {
	*testing.T
	dir, port string
}

func installOnHive(t *testing.T, archive string) hiveRig {
	custom := t.TempDir()
	run(t, custom, "tar", "-xf", archive)
	r := hiveRig{t, filepath.Join(custom, "adit"), testenv.FreePort(t)}
	run(t, r.dir, "sed", "-i", "-e", "s|=/hive/miners/custom/|="+custom+"/|", "-e", "s|=/var/log/miner/|="+custom+"/log/|",
		"-e", "s|_PORT=.*|_PORT="+r.port+"|", "h-manifest.conf")
	t.Cleanup(func() {
		if _, err := os.Stat(r.path("ran")); err == nil {
			t.Error("a text was run as a command")
		}
	})
	return r
}

func (r hiveRig) path(name string) string { return filepath.Join(r.dir, name) }

type flightSheet struct{ algorithm, urls, template, password, extra string }

// configure sources h-config.sh as HiveOS does: in a function, after the manifest, with variables that are not exported.
func (r hiveRig) configure(sheet flightSheet) (output string) {
	return run(r.T, r.dir, "bash", "-c", `
		CUSTOM_ALGO=$1 CUSTOM_URL=$2 CUSTOM_TEMPLATE=$3 CUSTOM_PASS=$4 CUSTOM_USER_CONFIG=$5
		generate() { . ./h-manifest.conf; . ./h-config.sh; }
		generate 2>&1
		echo "returned $?"`, "bash", sheet.algorithm, sheet.urls, sheet.template, sheet.password, sheet.extra)
}

// settings are what adit makes of a flight sheet.
func (r hiveRig) settings(sheet flightSheet) *config.Settings {
	r.Helper()
	output := r.configure(sheet)
	s, _, err := config.Load(r.Context(), []string{"-c", r.path("adit.conf")}, "", nil)
	if err != nil || output != "returned 0" || len(s.Notes) > 0 {
		r.Fatalf("h-config.sh printed %q, and its config gives %+v, error %v", output, s, err)
	}
	return s
}

// stats sources h-stats.sh as the agent does: from another folder, and without the manifest.
func (r hiveRig) stats() (khs, stats string) {
	output := run(r.T, r.dir, "bash", "-c", `cd ..; . "$PWD/adit/h-stats.sh" 2>&1; echo "$khs $stats$CUSTOM_NAME"`)
	khs, stats, _ = strings.Cut(output, " ")
	return khs, stats
}

// A stillRig answers the API's questions, and takes no orders.
type stillRig struct {
	api.Rig
	now status.Snapshot
}

func (r stillRig) Snapshot() status.Snapshot { return r.now }

func (r hiveRig) statsOf(now status.Snapshot) (khs, stats string) {
	server := api.Server{
		Address: netip.MustParseAddrPort("127.0.0.1:" + r.port), Rig: stillRig{now: now}, Log: report.NewLog(r.Output(), slog.LevelError),
	}
	go server.Run(r.Context())
	khs, stats = r.stats()
	for tries := 0; khs == "0" && tries < 50; tries++ {
		khs, stats = r.stats()
	}
	return khs, stats
}

func testHiveOS(t *testing.T, archive, version string) {
	testenv.Program(t, "jq")

	t.Run("a flight sheet stays text", func(t *testing.T) {
		r := installOnHive(t, archive)
		s := r.settings(flightSheet{"x11", "main.example:1\r\nstratum+ssl://backup.example:2\n", "w" + hostile, hostile, ""})
		var urls []string
		for _, p := range s.Pools {
			if urls = append(urls, p.URL); p.User != "w"+hostile || p.Password != hostile {
				t.Errorf("the login is %q, %q", p.User, p.Password)
			}
		}
		if s.Algorithm != "x11" || !slices.Equal(urls, []string{"stratum+tcp://main.example:1", "stratum+ssl://backup.example:2"}) {
			t.Errorf("it mines %s on %q", s.Algorithm, urls)
		}
		if mode := run(t, r.dir, "stat", "--format", "%a", "adit.conf"); mode != "600" {
			t.Errorf("the config has mode %s", mode)
		}
	})

	t.Run("extra arguments may be JSON", func(t *testing.T) {
		r := installOnHive(t, archive)
		for _, extra := range []string{
			"\"algo\": \"skein\"\n\"api-token\": \"a, b\"",
			"\"algo\": \"skein\",\r\n\r\n\"api-token\": \"a, b\",\r\n",
			`{"algo": "skein", "api-token": "a, b"}`,
		} {
			if s := r.settings(flightSheet{urls: "main.example:1", extra: extra}); s.Algorithm != "skein" || s.HTTP.Token != "a, b" {
				t.Errorf("%q gives %+v", extra, s)
			}
		}
		output := r.configure(flightSheet{extra: `"api-token": s3cret`})
		if _, err := os.Stat(r.path("adit.conf")); err == nil || strings.Contains(output, "s3cret") || !strings.HasSuffix(output, "returned 1") {
			t.Errorf("broken JSON leaves a config (%t), and prints %q", err == nil, output)
		}
	})

	t.Run("stats list each card", func(t *testing.T) {
		r, now := installOnHive(t, archive), statustest.New().Now
		if khs, stats := r.stats(); khs != "0" || stats != "null" {
			t.Errorf("with no miner, khs is %q and stats %q", khs, stats)
		}
		now.Devices[0].Name = hostile + ";KHS=1"
		khs, stats := r.statsOf(now)
		const want = `{"hs":[50000,11000,1600],"hs_units":"khs","temp":[64,0,0],"fan":[55,0,0],"bus_numbers":[43,1,null],` +
			`"ar":[9,3],"algo":"x11","uptime":120,"ver":"0.1.0"}`
		if khs != "62600" || stats != want {
			t.Errorf("khs is %q and stats %s", khs, stats)
		}
	})

	t.Run("stats keep two algorithms apart", func(t *testing.T) {
		khs, stats := installOnHive(t, archive).statsOf(statustest.NewMixed().Now)
		const want = `{"hs":[50000,11000],"hs_units":"khs","temp":[64,0],"fan":[55,0],"bus_numbers":[43,1],"ar":[9,3],"algo":"x11","total_khs":61000,` +
			`"hs2":[0.0125],"hs_units2":"khs","temp2":[0],"fan2":[0],"bus_numbers2":[null],"ar2":[2,0],"algo2":"equihash","total_khs2":0.0125,` +
			`"uptime":120,"ver":"0.1.0"}`
		if khs != "61000" || stats != want {
			t.Errorf("khs is %q and stats %s", khs, stats)
		}
	})

	t.Run("flight sheets for the dataset algorithms", func(t *testing.T) {
		r := installOnHive(t, archive)
		const urls = "stratum1+tcp://a.example:1 stratum2+ssl://b.example:2 ssl://c.example:3 http://127.0.0.1:4"
		for name := range strings.FieldsSeq("kawpow firopow meowpow evrprogpow progpowz progpow_zano etchash ethash autolykos2 fishhash karlsenhashv2") {
			devicetest.Algorithm(t, r.settings(flightSheet{algorithm: name, urls: "a.example:1", template: "w"}).Algorithm)
		}
		var got []string
		for _, p := range r.settings(flightSheet{algorithm: "etchash", urls: urls, template: "w"}).Pools {
			got = append(got, p.URL)
		}
		if strings.Join(got, " ") != "stratum+tcp://a.example:1 stratum+ssl://b.example:2 stratum+ssl://c.example:3 http://127.0.0.1:4" {
			t.Errorf("the pools are %q", got)
		}
	})

	t.Run("it mines and reports", func(t *testing.T) { mineOnHive(installOnHive(t, archive), version) })
}

func mineOnHive(r hiveRig, version string) {
	pool, err := localpool.Listen(localpool.Config{Algorithm: devicetest.Algorithm(r.T, "sha256d"), Difficulty: 1e-4, JobInterval: time.Hour})
	if err != nil {
		r.Fatal(err)
	}
	go pool.Serve(r.Context())
	r.configure(flightSheet{"sha256d", pool.Address(), "wallet.rig", hostile, "-d cpu -b 0 -P\n--cpu-threads 1 --user-agent *$(>ran)"})

	miner := exec.CommandContext(r.Context(), r.path("h-run.sh"))
	miner.Dir, miner.Stderr = r.dir, r.Output()
	if err := miner.Start(); err != nil {
		r.Fatal(err)
	}
	var got struct {
		Hs, Ar    []float64
		Algo, Ver string
	}
	var khs, stats string
	for deadline := time.Now().Add(time.Minute); len(got.Hs) == 0 || got.Hs[0] == 0 || got.Ar[0] == 0; time.Sleep(200 * time.Millisecond) {
		if khs, stats = r.stats(); json.Unmarshal([]byte(stats), &got) != nil || time.Now().After(deadline) {
			r.Fatalf("khs is %q and stats %q", khs, stats)
		}
	}
	r.Log(khs, stats)
	if khs == "0" || got.Ar[0] > float64(pool.Verdicts().Accepted) || got.Ar[1] != 0 || got.Algo != "sha256d" || got.Ver != version {
		r.Errorf("the pool's count is %+v", pool.Verdicts())
	}

	commandLine := run(r.T, r.dir, "cat", fmt.Sprintf("/proc/%d/cmdline", miner.Process.Pid))
	if err := miner.Process.Signal(os.Interrupt); err != nil {
		r.Fatal(err)
	}
	if err := miner.Wait(); miner.ProcessState.ExitCode() != 7 {
		r.Errorf("h-run.sh ended with %v", err)
	}
	log := run(r.T, r.dir, "cat", "../log/custom/adit.log")
	if !strings.Contains(commandLine, "\x00*$(>ran)\x00") || !strings.Contains(log, "mining.authorize") || strings.Contains(commandLine+log, "s3cret") {
		r.Errorf("the command line is %q, and the log:\n%s", commandLine, log)
	}
}
