package gpu

import (
	"fmt"
	"sync"
	"testing"

	"adit/internal/algo/chain"
	"adit/internal/compiler/ptx"
	"adit/internal/device/devicetest"
	"adit/internal/device/nvidia/cuda/cudatest"
	"adit/internal/testenv"
)

// geForces have the speeds that NVIDIA's table of throughputs gives them.
var geForces = []ptx.Target{
	{SM: 75, SharedBytes: 64 << 10, Speeds: ptx.Speeds{SlowShared: true}},
	{SM: 86, SharedBytes: 99 << 10},
	{SM: 89, SharedBytes: 99 << 10},
	{SM: 120, SharedBytes: 99 << 10},
}

// Assembling every kernel for each of these would take too long, so one algorithm stands for each kind of kernel.
func TestKernelsKeepTheirBudgetsOnGeForces(t *testing.T) {
	testenv.Program(t, "ptxas")
	var mu sync.Mutex
	counts := map[string][]int{}
	t.Run("all", func(t *testing.T) {
		for _, target := range geForces {
			for _, name := range []string{"kawpow", "etchash", "autolykos2", "fishhash", "x11", "x16rv2", "gostcoin", "blake2s", "lyra2v2", "lyra2z", "scrypt",
				"argon2d500", "yescrypt"} {
				if name == "x16rv2" && target.SM != 86 { // it has 33 kernels
					continue
				}
				a := devicetest.Algorithm(t, name)
				p := newPlanner(a.Usual().(*chain.Chain), target, cuts{})
				for _, u := range p.units {
					t.Run("", func(t *testing.T) {
						t.Parallel()
						k, err := p.compile(variant{unit: u, lookupGap: 1})
						if err != nil {
							t.Fatal(err)
						}
						made := cudatest.Assemble(t, target.SM, k.Text)
						mu.Lock()
						defer mu.Unlock()
						counts[fmt.Sprintf("sm_%d %s", target.SM, p.name(a, u))] = []int{k.Work.Instructions, k.Threads, made.Registers, made.SpilledBytes}
					})
				}
			}
		}
	})
	testenv.KeepBudgets(t, "testdata/geforce.csv", []string{"instructions", "threads", "registers", "spilled bytes"}, counts)
}
