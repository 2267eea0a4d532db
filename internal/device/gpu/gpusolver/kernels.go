package gpusolver

import (
	"math/bits"

	"adit/internal/compiler/ptx"
)

// kernels lists a pass's launches in order.
func (l *layout) kernels(target ptx.Target) []*ptx.Kernel {
	kernels := []*ptx.Kernel{leavesKernel(l, target)}
	for h := 1; h < l.K; h++ {
		kernels = append(kernels, sumsKernel(l, target, h))
	}
	return append(kernels, rootsKernel(l, target), treesKernel(l, target))
}

func log2(n int) int { return bits.Len(uint(n)) - 1 }
