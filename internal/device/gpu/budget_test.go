package gpu

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"adit/internal/algo"
	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/compiler/ptx"
	"adit/internal/device/devicetest"
	"adit/internal/device/nvidia/cuda/cudatest"
	"adit/internal/testenv"
)

var h100 = ptx.Target{SM: 90, SharedBytes: 227 << 10, Speeds: ptx.Speeds{FastDoubles: true}}

// name tells a kernel from all others, whichever algorithm has it.
func (p *planner) name(a *algo.Algorithm, u *unit) string {
	name := strings.Replace(u.name(), "digest/0", fmt.Sprintf("header/%d/%d", p.chain.HeaderSize, p.chain.NonceOffset), 1)
	// The kinds of scrypt give their stages the same names.
	if p.target.CoScheduled || strings.HasPrefix(a.Name, "scrypt") {
		return name + " of " + a.Name
	}
	return name
}

// solverModules are written by hand, so only the assembler can count them. They come shortest first.
func solverModules(t *testing.T, p family.Program) []string {
	card := cudatest.NewCard(h100.SM, h100.SharedBytes)
	devicetest.Searcher(t, New(0, card), p)
	return slices.SortedFunc(slices.Values(card.Loaded()), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
}

// The first three columns are for one thread with its loops run to the end, and the others are what ptxas makes of it.
// So a slower kernel, or a chain that is cut differently, shows without a GPU.
func TestKernelsKeepTheirBudgets(t *testing.T) {
	testenv.Program(t, "ptxas")
	var mu sync.Mutex
	counts := map[string][]int{}
	record := func(t *testing.T, name string, work ptx.Work, text string) {
		a := cudatest.Assemble(t, h100.SM, text)
		mu.Lock()
		defer mu.Unlock()
		counts[name] = []int{work.Instructions, work.ALU, work.Shared, a.Bytes, a.SpilledBytes}
	}
	t.Run("all", func(t *testing.T) {
		seen := map[string]bool{}
		for _, a := range algo.All() {
			c, isChain := a.Usual().(*chain.Chain)
			if !isChain {
				for i, text := range solverModules(t, a.Usual()) {
					record(t, fmt.Sprint(a.Name, " ", i), ptx.Work{}, text)
				}
				continue
			}
			p := newPlanner(c, h100, cuts{})
			for _, u := range p.units {
				if name := p.name(a, u); !seen[name] {
					seen[name] = true
					t.Run(name, func(t *testing.T) {
						t.Parallel()
						k, err := p.compile(variant{unit: u, lookupGap: 1})
						if err != nil {
							t.Fatal(err)
						}
						record(t, name, k.Work, k.Text)
					})
				}
			}
		}
	})
	testenv.KeepBudgets(t, "testdata/budgets.csv", []string{"instructions", "ALU slots", "shared slots", "assembled bytes", "spilled bytes"}, counts)
}
