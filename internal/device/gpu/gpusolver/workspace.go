package gpusolver

import (
	"adit/internal/compiler/ptx"
	"adit/internal/device/nvidia/cuda"
)

const (
	// queuedPasses bounds the trees that a workspace must hold.
	queuedPasses = 16
	// A nonce has about 2 trees and 2,000 roots, but one in a thousand has 30 times as many roots.
	// What a queue has no room for is lost.
	rootsPerNonce, treesPerNonce = 1 << 17, 8
)

// A workspace is the stream and the memory of one batch.
type workspace struct {
	stream       cuda.Stream
	layers       cuda.Address
	roots, trees ptx.Queue
	mostPasses   int // that it queues at once

	header     []byte
	next, left uint32   // the nonces that are not queued yet
	treeCount  []uint32 // valid once the stream is empty
}

// workspaceWords is the size of each part: the layers, the roots, the trees and the two queues' lengths.
func workspaceWords(l *layout, nonces int) [4]int {
	return [4]int{nonces * l.words, nonces * rootsPerNonce * rootWords, nonces * queuedPasses * treesPerNonce * l.treeWords(), 2}
}

func workspaceBytes(l *layout, nonces int) (bytes uint64) {
	for _, words := range workspaceWords(l, nonces) {
		bytes += wordBytes * uint64(words)
	}
	return bytes
}

func newWorkspace(ctx cuda.Context, l *layout, nonces int) (*workspace, error) {
	stream, err := ctx.NewStream()
	if err != nil {
		return nil, err
	}
	var parts [4]cuda.Address
	for i, words := range workspaceWords(l, nonces) {
		parts[i], err = ctx.Allocate(words)
		if err != nil {
			return nil, err
		}
	}
	return &workspace{
		stream: stream, layers: parts[0], mostPasses: queuedPasses,
		roots: ptx.Queue{Records: parts[1], Length: parts[3], Capacity: uint32(nonces * rootsPerNonce)},
		trees: ptx.Queue{Records: parts[2], Length: parts[3] + wordBytes, Capacity: uint32(nonces * queuedPasses * treesPerNonce)},
	}, nil
}
