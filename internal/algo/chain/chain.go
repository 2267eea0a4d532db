// Package chain is the kind of program that most algorithms are: stages, each of which hashes the digest so far.
package chain

import (
	"adit/internal/algo/family"
	"adit/internal/compiler/ir"
	"adit/internal/work"
)

// A Chain is a family.Program. It is also the family.Family that has no other.
type Chain struct {
	family.Spec
	// Steps is the chain. If Order is set, it is instead the set of stages that a chain is drawn from.
	Steps   []Step
	Order   *Order
	Dataset DatasetSource // set if a stage reads one
	// Generator is that of all its datasets, if devices make them.
	Generator *ir.Generator
	ProofSize int // bytes of the last digest, after the hash, that go with a share

	routines family.Cache[stepShape, *family.Routine]
}

// A DatasetSource says which dataset a header's hash reads.
type DatasetSource interface {
	// For returns nil if the header names none.
	For(h work.Header) *ir.Dataset
	// Sample makes a header name the one of the known answers.
	Sample(h *work.Header)
}

// An Order makes a chain depend on the job.
type Order struct {
	// Steps gives the chain of a header. It has no forks and ignores the nonce.
	Steps func(header []byte) []Step
	// First lists the stages that can come first, where they read the header. The others read 64 bytes.
	First []Step
	// Sample changes a header so that its chain costs what a job's does on average: most hold each stage once.
	Sample func(header []byte)
}

// Program implements family.Family.
func (c *Chain) Program(h work.Header) (family.Program, error) { return c, c.CheckSize(h.Bytes) }

// Sample implements family.Family.
func (c *Chain) Sample() work.Header {
	h := c.SampleHeader()
	if c.Order != nil {
		c.Order.Sample(h.Bytes)
	}
	if c.Dataset != nil {
		c.Dataset.Sample(&h)
	}
	return h
}

// StepsFor is the steps that hash this header.
func (c *Chain) StepsFor(header []byte) []Step {
	if c.Order != nil {
		return c.Order.Steps(header)
	}
	return c.Steps
}

// DatasetFor is the dataset that this header's hash reads, if any.
func (c *Chain) DatasetFor(h work.Header) *ir.Dataset {
	if c.Dataset == nil {
		return nil
	}
	return c.Dataset.For(h)
}

// A Stage turns the digest so far into the next one. The first stage of a chain gets the header as its digest.
// Devices tell stages apart by address.
type Stage struct {
	Name  string
	Build func(b *ir.Builder, header, digest []ir.Byte) []ir.Byte
}

// A Step is a stage, or else a fork.
type Step struct {
	Stage *Stage
	Fork  *Fork
}

// A Fork sends each nonce down one of several arms, which leave digests of one size.
type Fork struct {
	Choose func(digest []ir.Byte) ir.U32 // the number of the arm
	Arms   [][]Step
	// Odds is the share of nonces that takes each arm, if that is independent of earlier forks. Only then can a
	// device that is mining tell what it gains by dropping an arm.
	Odds []float64
}
