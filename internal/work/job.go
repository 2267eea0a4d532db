package miner

import (
	"context"
	"time"

	"adit/internal/algo"
)

// A Job is work from a pool or a node: a numbered series of headers, each with all of its nonces to try. Its methods
// are safe for concurrent use.
type Job interface {
	// Algorithm is what the headers are hashed with. It may differ from that of the job before. All of a job's
	// headers take the same form of it.
	Algorithm() *algo.Algorithm
	// Header returns the header of the given number, from 0, or nil if the job has no more. Two jobs that begin with
	// the same header must go on the same.
	Header(roll uint64) []byte
	// Target may change while the job lasts, as the pool's difficulty factor is learned.
	Target() algo.Target
	Arrived() time.Time
	// Void reports that the job is no longer worth hashing: a clean job came, the connection ended or mining is paused.
	// Shares that were already found may still be wanted, which Submit decides.
	Void() bool
	// Submit hands in a share and waits for the verdict.
	Submit(ctx context.Context, s Share) Verdict
}

// A Share is a nonce whose hash meets its job's target.
type Share struct {
	Roll     uint64
	Nonce    uint32
	Hash     [32]byte
	Solution []byte // if the algorithm Solves; one nonce may then give several shares
}

// A Verdict says what became of a share.
type Verdict struct {
	Outcome Outcome
	Reason  string // unless it was accepted
	Solved  bool   // it was accepted, and is a block
}

// Outcome is the kind of a verdict.
type Outcome int

// Every share ends as exactly one of these.
const (
	Accepted   Outcome = iota
	Rejected           // refused as wrong
	Late               // refused because its job ended while it was on the way
	Withheld           // not sent, because its job had ended or the difficulty had risen
	Unanswered         // no verdict came in time
	Trial              // refused, after being sent to learn the pool's difficulty factor
	NearMiss           // no share after all: a trial showed that the pool wants more
)

// String is the outcome's name in the JSON log, and for status.Shares.Add.
func (o Outcome) String() string {
	return [...]string{"accepted", "rejected", "late", "withheld", "unanswered", "trial", "near miss"}[o]
}
