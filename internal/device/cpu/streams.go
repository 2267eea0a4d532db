package cpu

import (
	"slices"

	"adit/internal/algo/chain"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/vector/stream"
)

// suitsStreams reports whether a graph's scratch is too large for a vector's nonces to share a core's cache. A thin one
// has enough arithmetic for each cell to hide that.
func suitsStreams(graph *ir.Func) bool {
	const least = 128 << 10
	return slices.ContainsFunc(graph.Memories(), func(m ir.Memory) bool { return m.Gap == 0 && m.Bytes() >= least })
}

// compileStreams offers each number of streams that all threads have the memory for, and that divides a granule.
func (cc *codeCache) compileStreams(run chain.Run, graph *ir.Func) (vector.Program, error) {
	const fewStreams = 8
	spare, err := cc.spare()
	if err != nil {
		return nil, err
	}
	if err := cc.fitThreads(graph, 1, spare); err != nil {
		return nil, err
	}
	most, granule := spare/uint64(cc.threads)/graph.ScratchBytes(), int(streamGranule(graph.ScratchBytes(), 0))
	options := stream.Options{Threads: cc.threads}
	for _, n := range stream.Counts {
		switch {
		case uint64(n) > most || granule%n != 0:
		case n <= min(granule/3, fewStreams):
			options.Counts = append(options.Counts, n)
		default:
			options.MoreCounts = append(options.MoreCounts, n)
		}
	}
	run.Streams, cc.streamed = true, true
	if cc.ownHeaders { // a Hasher may have only one caller
		options.AllPerNonce, options.Threads = true, 1
	}
	return cc.path.compileStreams(cc.chain.Graph(run), options)
}

// streamGranule is how many nonces a thread takes at a time. More would keep a new job waiting, for a time that goes by
// their memory. Fewer would leave the chain's other stages, which pay for whole vectors, too few to share that cost.
func streamGranule(memory uint64, queues int) uint32 {
	const budget, most = 64 << 20, 16 * stream.Granule
	granule := uint64(stream.Granule)
	for 2*granule <= min(max(budget/memory, uint64(queues)), most) {
		granule *= 2
	}
	return uint32(granule)
}

// tuning reports whether some run is trying numbers of streams.
func (cc *codeCache) tuning() bool {
	cc.mu.Lock()
	defer cc.mu.Unlock()
	for _, run := range cc.runs {
		if tuned, ok := run.Program.(interface{ Tuning() bool }); ok && tuned.Tuning() {
			return true
		}
	}
	return false
}
