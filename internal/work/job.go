// Package work has the values that pass between a source of work and the miner: jobs, shares and verdicts.
package work

import (
	"bytes"
	"cmp"
	"context"
	"time"
)

// A Job is work from a pool or a node: a numbered series of headers, each with its nonces to try. All of its headers
// are hashed by the same program. Its methods are safe for concurrent use.
type Job interface {
	// Header returns the header of the given number, from 0, or false if the job has no more. Two jobs that begin with
	// the same header must go on the same.
	Header(roll uint64) (Header, bool)
	// FixedBits is how many top bits of each header's nonce the pool has set. The miner varies only the others.
	FixedBits() int
	// Renew says that every nonce has been handed out. It reports whether the source will get a job with others.
	Renew() bool
	// Target may change while the job lasts, as the pool's difficulty factor is learned.
	Target() Target
	Arrived() time.Time
	// Void reports that the job is no longer worth hashing: a clean job came, the connection ended or mining is paused.
	// Shares that were already found may still be wanted, which Submit decides.
	Void() bool
	// Submit hands in a share and waits for the verdict.
	Submit(ctx context.Context, s Share) Verdict
}

// A Header is all that a hash depends on.
type Header struct {
	Bytes   []byte
	Dataset Dataset // for an algorithm whose pools supply one
	// Height and Seed pick the program and the dataset of an algorithm whose devices make one. A pool may tell only one.
	Height uint64
	Seed   *[32]byte
}

// A Dataset is a table that every hash of a job reads. It never changes, and only its algorithm looks inside.
type Dataset interface{ Entries() int }

// A Candidate is what a device reports: a nonce whose hash has its top 32 bits at or under the target's.
type Candidate struct {
	Nonce uint32 // the word of the header that devices vary; a longer nonce's other bytes go by the roll
	Proof []byte // what a block has besides the nonce, a solution or a mix digest; one nonce may have several
}

// Compare orders candidates by nonce, and then by proof.
func (c Candidate) Compare(other Candidate) int {
	return cmp.Or(cmp.Compare(c.Nonce, other.Nonce), bytes.Compare(c.Proof, other.Proof))
}

// A Share is a candidate whose hash meets its job's target.
type Share struct {
	Candidate
	Roll uint64
	Hash [32]byte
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

// String is the outcome's name in the JSON log.
func (o Outcome) String() string {
	return [...]string{"accepted", "rejected", "late", "withheld", "unanswered", "trial", "near miss"}[o]
}
