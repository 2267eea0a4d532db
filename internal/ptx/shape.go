package ptx

import "adit/internal/ir"

func threadsFor(_ *ir.Func, t Target) int {
	if t.Tuning.Threads > 0 {
		return t.Tuning.Threads
	}
	return 512
}
