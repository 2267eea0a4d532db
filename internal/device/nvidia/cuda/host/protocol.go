// Package host runs the NVIDIA driver in child processes, one for each card. After a fatal error, or a call that never
// returns, only a new process can use a card again. So the child is replaced, and the miner and its other cards go on.
//
// The two sides exchange gobs over pipes. A caller reads its own reply, and the child makes a call on the thread that
// read the request. net/rpc would wake several more threads for each range of nonces, and would not keep calls in order.
package host

import (
	"errors"
	"time"
	"unsafe"

	"adit/internal/device/nvidia/cuda"
)

// A method is one of cuda.Card or cuda.Context.
type method int

const (
	list method = iota
	open
	compile
	load
	preferShared
	unload
	freeBytes
	allocate
	free
	write
	read
	newStream
	zero
	launch
	launchHighPriority
	fetch
	wait
	poll
	timeQueued
	closeContext
)

// A Request is calls to be made in order. It has a reply unless its ID is 0.
type Request struct {
	ID    uint64
	Calls []Call
}

// A Call is a method and its arguments. Each method uses only some of the fields.
type Call struct {
	Method   method
	Stream   cuda.Stream
	Address  cuda.Address
	Count    int // of words or blocks
	Function cuda.Function
	Text     string // PTX, or a kernel's name
	Bytes    []byte // an image, memory or a kernel's parameter
	Timed    []Call
}

// A Reply is the results of a request's last call, or the first failure since the last reply.
type Reply struct {
	ID       uint64
	Cards    []cuda.Properties
	Stream   cuda.Stream
	Address  cuda.Address
	Free     uint64
	Function cuda.Function
	Bytes    []byte // an image or memory
	Fetched  []byte // by the stream that the call waited for
	Took     time.Duration
	Failure  *Failure
}

// A Failure is an error in a form that can pass between processes.
type Failure struct {
	Text              string
	IsFatal, NoDriver bool
}

func failureOf(err error) *Failure {
	failed, _ := errors.AsType[cuda.Error](err)
	return &Failure{err.Error(), failed.Fatal(), errors.Is(err, cuda.ErrNoDriver)}
}

func (f *Failure) Error() string { return f.Text }

// Fatal is as for cuda.Error.
func (f *Failure) Fatal() bool { return f.IsFatal }

// Is keeps cuda.ErrNoDriver recognizable.
func (f *Failure) Is(target error) bool { return f.NoDriver && target == cuda.ErrNoDriver }

// bytesOf and wordsOf are views of the same memory. Gob copies bytes whole, but would encode words one by one.
func bytesOf(words []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
}

func wordsOf(bytes []byte) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(bytes))), len(bytes)/4)
}
