package localpool

import (
	"context"
	"testing"
	"time"

	"adit/internal/algo/wildkeccak"
	"adit/internal/device/devicetest"
	"adit/internal/work"
)

// The pool compares the whole hash, so each share shows that the two scratchpads are the same.
func TestTheClientFollowsThePoolsScratchpad(t *testing.T) {
	a, data := devicetest.Algorithm(t, "wildkeccak"), wildkeccak.MadeUp(20)
	for name, start := range map[string]*wildkeccak.Pad{
		"from addenda":     {Tip: wildkeccak.Block{Height: FirstHeight}, Data: data},
		"from a whole one": {Data: wildkeccak.MadeUp(3)},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := Listen(Config{Algorithm: a, Dataset: data, Difficulty: 1, JobInterval: time.Hour})
			if err != nil {
				t.Fatal(err)
			}
			p.SetDifficulty(1) // a block that the client has missed
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			go p.Serve(ctx)
			miner := clientOf(p, start)
			jobs, ended := make(chan work.SourceJob, 1), make(chan error, 1)
			go func() { ended <- miner.Mine(ctx, func(j work.SourceJob) { jobs <- j }) }()

			entries := data.Entries()
			for range 3 {
				select {
				case err := <-ended:
					t.Fatal(err)
				case job := <-jobs:
					header, _ := job.Header(0)
					grown := header.Dataset.Entries()
					if verdict := job.Submit(ctx, findShare(t, a, job, 0)); verdict.Outcome != work.Accepted || grown <= entries {
						t.Errorf("%d entries after %d: %+v", grown, entries, verdict)
					}
					entries = grown
					p.SetDifficulty(1)
				}
			}
		})
	}
}
