package localpool

import (
	"context"
	"testing"
	"time"

	"adit/internal/algo"
	"adit/internal/algo/wildkeccak"
	"adit/internal/compiler/scalar"
	"adit/internal/device/devicetest"
	"adit/internal/pool/client"
	"adit/internal/pool/dial"
	clients "adit/internal/pool/dialect"
	"adit/internal/pool/stratum"
	"adit/internal/work"
)

// The client's headers are checked against real blocks, and the pool's against the client's.
func TestTheClientAndThePoolAgreeOnEveryAlgorithm(t *testing.T) {
	withRoots, err := algo.Lookup("phi2:144")
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range append(algo.All(), withRoots) {
		a = devicetest.Small(a)
		if newDialect(a.Dialect) == nil {
			t.Fatalf("the pool lacks the dialect of %s", a.Name)
		}
		if a.Dialect == algo.PlainDialect && a.Merkle.Name == "double" && a.Usual().Info().HeaderSize == 80 && a.Name != "x16rt" {
			continue // they differ from x16rt in the hash alone
		}
		if a.Usual().Info().Slow && a.Name != "cryptolight" {
			continue // the quickest of its dialect
		}
		if a.Sample().Dataset != nil {
			continue // see TestTheClientFollowsThePoolsScratchpad
		}
		t.Run(a.Name, func(t *testing.T) {
			// One hash in 16 is a share, so a wrong header would hardly pass four times.
			difficulty, rolls := a.DifficultyFactor/(1<<28), []uint64{0, 1, 0x0102, 0xffff}
			if a.Dialect == "cryptonote" { // the pool compares the whole hash, and there is nothing to roll
				difficulty, rolls = 1, rolls[:1]
			}
			p, err := Listen(Config{Algorithm: a, Difficulty: difficulty, JobInterval: time.Hour})
			if err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			go p.Serve(ctx)
			miner := clientOf(p, nil)
			jobs, ended := make(chan work.SourceJob, 1), make(chan error, 1)
			go func() { ended <- miner.Mine(ctx, func(j work.SourceJob) { jobs <- j }) }()

			select {
			case err := <-ended:
				t.Fatal(err)
			case job := <-jobs:
				for _, roll := range rolls {
					if verdict := job.Submit(ctx, findShare(t, a, job, roll)); verdict.Outcome != work.Accepted {
						t.Errorf("roll %d: %+v", roll, verdict)
					}
				}
			}
		})
	}
}

func findShare(t *testing.T, a *algo.Algorithm, job work.SourceJob, roll uint64) work.Share {
	header, _ := job.Header(roll)
	program, err := a.Program(header)
	if err != nil {
		t.Fatal(err)
	}
	for nonce := uint32(0x01020304); ; nonce++ {
		candidate := work.Candidate{Nonce: nonce}
		hash, proof, err := program.Verify(scalar.Native, program.Info().Complete(header, candidate))
		if err != nil {
			t.Fatal(err)
		}
		candidate.Proof = proof
		if job.Target().MetBy(hash) {
			return work.Share{Roll: roll, Candidate: candidate, Hash: hash}
		}
	}
}

// asStated takes the pool's difficulties as they come.
type asStated struct{}

func (asStated) Present() float64  { return 1 }
func (asStated) Searched() float64 { return 1 }

func clientOf(p *Pool, pad *wildkeccak.Pad) *stratum.Client {
	a := p.config.Algorithm
	return &stratum.Client{
		Config:  client.Config{Algorithm: a, Options: client.Options{Timeout: time.Minute}},
		Address: p.Address(), Dial: new(dial.Dialer).Plain, Dialect: clients.All(pad)[a.Dialect](), Multiplier: asStated{},
	}
}
