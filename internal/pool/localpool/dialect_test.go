package localpool

import (
	"context"
	"encoding/binary"
	"testing"
	"time"

	"adit/internal/algo"
	"adit/internal/pool/dial"
	"adit/internal/pool/source"
	"adit/internal/pool/stratum"
	"adit/internal/work"
)

// The client's layouts are checked against real blocks, and the pool's against the client's.
func TestTheClientAndThePoolAgreeOnEveryAlgorithm(t *testing.T) {
	withRoots, err := algo.Lookup("phi2:144")
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range append(algo.All(), withRoots) {
		if a.Dialect == algo.DialectPlain && a.Merkle == algo.MerkleDouble && a.HeaderSize == 80 && a.Name != "zr5" && a.Name != "x16rt" {
			continue // they differ from these two in the hash alone
		}
		if a.Slow && a.Name != "cryptolight" {
			continue // the quickest of its dialect
		}
		if a.Dataset() != nil {
			continue // see TestTheClientFollowsThePoolsScratchpad
		}
		t.Run(a.Name, func(t *testing.T) {
			// One hash in 16 is a share, so a wrong header would hardly pass four times.
			difficulty, rolls := a.DifficultyFactor/(1<<28), []uint64{0, 1, 0x0102, 0xffff}
			if a.Dialect == algo.DialectLogin { // the pool compares the whole hash, and there is nothing to roll
				difficulty, rolls = 1, rolls[:1]
			}
			p, err := Listen(Config{Algorithm: a, Difficulty: difficulty, JobInterval: time.Hour})
			if err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			go p.Serve(ctx)
			client := stratum.Client{Address: p.Address(), Dial: new(dial.Dialer).Plain, Algorithm: a, Multiplier: asStated{}, Timeout: time.Minute}
			jobs, ended := make(chan source.Job, 1), make(chan error, 1)
			go func() { ended <- client.Mine(ctx, func(j source.Job) { jobs <- j }) }()

			select {
			case err := <-ended:
				t.Fatal(err)
			case job := <-jobs:
				for _, roll := range rolls {
					if verdict := job.Submit(ctx, findShare(t, job, roll)); verdict.Outcome != work.Accepted {
						t.Errorf("roll %d: %+v", roll, verdict)
					}
				}
			}
		})
	}
}

func findShare(t *testing.T, job source.Job, roll uint64) work.Share {
	a, header := job.Algorithm(), job.Header(roll)
	for nonce := uint32(0x01020304); ; nonce++ {
		binary.LittleEndian.PutUint32(header[a.NonceOffset:], nonce)
		hash, err := a.Hash(header)
		if err != nil {
			t.Fatal(err)
		}
		if job.Target().MetBy(hash) {
			return work.Share{Roll: roll, Nonce: nonce, Hash: hash}
		}
	}
}

// asStated takes the pool's difficulties as they come.
type asStated struct{}

func (asStated) Present() float64  { return 1 }
func (asStated) Searched() float64 { return 1 }
