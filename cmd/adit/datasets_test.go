package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"adit/internal/algo/family"
	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/nvidia/nvml/nvmltest"
	"adit/internal/pool"
	"adit/internal/pool/dialect"
	"adit/internal/report"
	"adit/internal/rig"
	"adit/internal/rig/hardware"
	"adit/internal/rig/miner"
	"adit/internal/testenv"
)

// hashesPerShare is few enough for a device without a dataset, and enough that wrong hashes would not all pass.
const hashesPerShare, lightShares = 8, 10

// mineLight mines with the real rig and client until the pool has judged some shares, and checks that it refused none.
// Its device hashes from the epoch's cache alone, since a CPU takes minutes to build a real dataset.
func mineLight(t *testing.T, algorithm string, config pool.Config, certFile string, stop func() verdicts) {
	var output testenv.Buffer
	log := report.NewLog(&output, slog.LevelInfo)
	config.Algorithm, config.SharesLimit = devicetest.Algorithm(t, algorithm), lightShares
	options := pool.DefaultOptions(1)
	options.Retries, options.UserAgent, options.CertFile = 0, "adit/test", certFile
	pools := pool.Plan{Pools: []pool.Config{config}, Options: options, Dialects: dialect.All(nil)}
	card := &devicetest.Fake{Rate: 2000, Find: func(p family.Program, r device.Range) []uint32 {
		r.Count = min(r.Count, hashesPerShare/2) // so that a range is soon over
		return devicetest.Hash(p, r)
	}}
	plan := rig.Plan{Groups: []rig.GroupPlan{{Devices: []rig.Device{{Assignment: miner.Assignment{Device: card}}}, Pools: pools}}}
	r, err := rig.New(rig.Config{
		Pools: pools, FirstPlan: func() (rig.Plan, error) { return plan, nil },
		Miner: miner.Config{Log: log}, Hardware: hardware.Config{Open: nvmltest.Library{}.Open, Log: log},
	})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	err = cmp.Or(r.Run(ctx), ctx.Err())
	ours, theirs := r.Stats().Shares, stop()
	t.Logf("the pool's count: %+v", theirs)
	if err != nil || theirs.Valid < lightShares || theirs.Stale+theirs.Invalid > 0 || ours.Accepted < lightShares || ours.Judged() != ours.Accepted {
		t.Errorf("error %v, the miner's count %+v:\n%s", err, ours, output.String())
	}
}

func TestFoundationStratumAcceptsProgPoWShares(t *testing.T) {
	testenv.Program(t, "foundation-node")
	n := startLitecoind(t)
	// Early epochs have small caches. The pool lacks Firo's hold at epoch 650 anyway.
	for algorithm, height := range map[string]int{"kawpow": 37_501, "firopow": 6502} {
		t.Run(algorithm, func(t *testing.T) {
			t.Parallel()
			const difficulty = hashesPerShare / 0x1p32
			options, stop := startFoundation(t, foundationSettings{
				Algorithm: algorithm, Difficulty: difficulty, FinalDifficulty: difficulty, Height: height, TLS: algorithm == "firopow",
				Port: testenv.FreePort(t), NodePort: n.port, Address: payoutAddress,
			})
			certFile := ""
			if options[2] == "--cert" {
				certFile = options[3]
			}
			mineLight(t, algorithm, pool.Config{URL: options[1], User: "rig.1", Password: "x"}, certFile, stop)
		})
	}
}

func TestIronFishsPoolAcceptsEveryShare(t *testing.T) {
	const address = "99a08cc72181b8e4c7ae0f0e3596aa85ca08027fe99db3e4fd6186f15d9a214c"
	port := testenv.FreePort(t)
	stop := startJudge(t, command(t, testenv.Program(t, "ironfish-node"), "testdata/ironfish-pool.js", port, fmt.Sprint(hashesPerShare)))
	mineLight(t, "fishhash", pool.Config{URL: "stratum+tcp://127.0.0.1:" + port, User: address + ".rig"}, "", stop)
}
