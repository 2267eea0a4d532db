package localpool

import (
	"context"
	"testing"
	"time"

	"adit/internal/algo"
	"adit/internal/device/devicetest"
	clients "adit/internal/pool/dialect"
	"adit/internal/work"
)

// mineOn starts a pool at which one hash in 16 is a share, and a client that takes it for one of the given dialect.
func mineOn(t *testing.T, config Config, dialect string) (_ *Pool, nextJob func() work.SourceJob) {
	config.Difficulty, config.JobInterval = config.Algorithm.DifficultyFactor/(1<<28), time.Hour
	p, err := Listen(config)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	go p.Serve(ctx)
	jobs, ended, miner := make(chan work.SourceJob, 8), make(chan error, 1), clientOf(p, nil)
	miner.Dialect = clients.All(nil)[dialect]()
	go func() { ended <- miner.Mine(ctx, func(j work.SourceJob) { jobs <- j }) }()
	return p, func() (j work.SourceJob) {
		select {
		case err := <-ended:
			t.Fatal(err)
		case j = <-jobs:
		}
		return j
	}
}

func TestEtchashIsMinedOnAPoolThatSpeaksOnlyEthProxy(t *testing.T) {
	a := devicetest.Small(devicetest.Algorithm(t, "etchash"))
	a.Dialect = algo.EthProxyDialect
	p, nextJob := mineOn(t, Config{Algorithm: a}, algo.EthashDialect)
	first := nextJob()
	p.SetDifficulty(a.DifficultyFactor / (1 << 29))
	nextJob()
	share := findShare(t, a, first, 3)
	forged := share
	forged.Proof = make([]byte, len(share.Proof))
	for _, s := range []work.Share{forged, share, share} {
		first.Submit(t.Context(), s)
	}
	if got := p.Verdicts(); got != (Verdicts{Accepted: 1, Duplicate: 1, Invalid: 1}) {
		t.Errorf("the pool counts %+v", got)
	}
}

func TestThePoolStartsAtItsHeightAndKeepsItForANewDifficulty(t *testing.T) {
	a := devicetest.Small(devicetest.Algorithm(t, "firopow"))
	p, nextJob := mineOn(t, Config{Algorithm: a, Height: 2600}, a.Dialect)
	first := nextJob()
	p.SetDifficulty(1)
	if second := nextJob(); first.Facts(0).Height != 2600 || second.Facts(0).Height != 2600 || !first.Void() {
		t.Errorf("the jobs are %+v and %+v", first.Facts(0), second.Facts(0))
	}
	if _, err := Listen(Config{Algorithm: devicetest.Algorithm(t, "kawpow"), Height: 1 << 31}); err == nil {
		t.Error("a height that no card could mine was taken")
	}
}
