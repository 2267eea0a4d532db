package cli

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"adit/internal/device"
	"adit/internal/device/devicetest"
	"adit/internal/device/nvidia/nvml"
	"adit/internal/pool/localpool"
)

// The first card mines scrypt at 1,000 shares a second, and the pool's own count of them should stand for 97% or more
// of the bench rate. Luck moves that by 0.6%.
func BenchmarkCreditInAFloodOfShares(b *testing.B) {
	const sharesPerSecond, span = 1000, 30 * time.Second
	cards, err := untunedGPUs()
	if err != nil || len(cards) == 0 {
		b.Skip("this needs an NVIDIA GPU")
	}
	scrypt := devicetest.Algorithm(b, "scrypt")
	searcher, err := cards[0].Load(scrypt.Usual())
	if err != nil {
		b.Fatal(err)
	}
	rate, err := device.Bench(b.Context(), searcher, scrypt.Usual(), scrypt.Sample(), 3*time.Second, 0)
	if err := errors.Join(err, searcher.Close(), cards[0].Reset()); err != nil {
		b.Fatal(err)
	}
	p, err := localpool.Listen(localpool.Config{Algorithm: scrypt, Difficulty: difficultyOf(scrypt, rate/sharesPerSecond), JobInterval: 15 * time.Second})
	if err != nil {
		b.Fatal(err)
	}

	ctx, stop := context.WithCancel(b.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { p.Serve(ctx) })
	running.Go(func() {
		a := &app{stdout: io.Discard, stderr: b.Output(), gpus: untunedGPUs, nvml: nvml.Open}
		a.run(ctx, strings.Fields("-a scrypt -d 0 -b 0 -u bench -o stratum+tcp://"+p.Address()))
	})
	time.Sleep(5 * time.Second) // for the self-test
	before := p.Verdicts().Accepted
	for b.Loop() {
		time.Sleep(span)
	}
	credited := float64(p.Verdicts().Accepted-before) / b.Elapsed().Seconds()
	b.ReportMetric(credited, "shares/s")
	b.ReportMetric(100*credited/sharesPerSecond, "%credited")
	b.Logf("bench rate %.0f H/s; the pool's verdicts: %+v", rate, p.Verdicts())
}
