package ptx

import (
	"slices"

	"adit/internal/compiler/ir"
)

// A graphWriter writes the instructions of one function: the kernel's graph, or a loop's body. Each value is a list
// of 32-bit operands, lowest first, so that splitting and joining words writes nothing. A byte is zero-extended.
type graphWriter struct {
	*frame
	f        *ir.Func
	values   [][]operand
	record   func(word int) operand
	firstJob int // inputs from here on are the outputs of the job's function
	barriers []ir.Value
	fetched  map[operand]recordWord
	zeros    map[ir.Value]operand // by rotation, for those that rotateByDouble writes
	counters []ir.Value           // inputs of a loop's body that are the same in every lane
}

// A recordWord is what a register was loaded with, and how many checkpoints had been passed then.
type recordWord struct{ word, passed int }

func (f *frame) newGraphWriter(graph *ir.Func) *graphWriter {
	return &graphWriter{frame: f, f: graph, values: make([][]operand, len(graph.Nodes)), fetched: map[operand]recordWord{}}
}

func wordsIn(t ir.Type) int { return (t.Size() + 3) / 4 }

// writeGraph writes the kernel's graph, whose first inputs are the words of a record.
func (f *frame) writeGraph(graph *ir.Func, record func(word int) operand, barriers []ir.Value) []operand {
	g := f.newGraphWriter(graph)
	g.record, g.firstJob, g.barriers = record, len(graph.Inputs)-len(f.kernel.job.Outputs), barriers
	return g.write()
}

func (g *graphWriter) write() []operand {
	placed := g.target.balancePipes(g.f, g.zeal())
	for v := range g.f.Nodes {
		if slices.Contains(g.barriers, ir.Value(v)) {
			g.barrier()
		}
		switch n := &g.f.Nodes[v]; n.Op {
		case ir.OpInput, ir.OpConst, ir.OpLane, ir.OpScratch: // written when first read
		case ir.OpLoop:
			g.values[v] = g.writeLoop(n.Loop(), g.checkpointAt(n))
		case ir.OpResult:
			first := 0
			for _, earlier := range g.f.Nodes[n.Args[0]].Args[:n.Imm] {
				first += wordsIn(g.f.Nodes[earlier].Type)
			}
			g.values[v] = g.values[n.Args[0]][first:][:wordsIn(n.Type)]
		default:
			if zero, ok := g.zeros[ir.Value(v)]; ok {
				g.values[v] = g.rotateByDouble(n, zero)
			} else {
				g.values[v] = g.instruction(n, placed[v].multiplied)
			}
		}
	}
	if slices.Contains(g.barriers, ir.Value(len(g.f.Nodes))) {
		g.barrier()
	}
	return g.wordsOf(g.f.Outputs...)
}

// wordsOf lists the operands of several values.
func (g *graphWriter) wordsOf(values ...ir.Value) (words []operand) {
	for _, v := range values {
		if g.values[v] == nil {
			g.values[v] = g.fetch(v)
		}
		for _, word := range g.values[v] {
			if from, ok := g.fetched[word]; ok && from.passed < g.passed { // to load it again is cheaper than to save it
				word = g.fetchRecord(from.word)
			}
			words = append(words, word)
		}
	}
	return words
}

func (g *graphWriter) fetchRecord(word int) operand {
	register := g.record(word)
	g.fetched[register] = recordWord{word, g.passed}
	return register
}

func (g *graphWriter) fetch(v ir.Value) (words []operand) {
	n := &g.f.Nodes[v]
	for w := range wordsIn(n.Type) {
		switch {
		case n.Op == ir.OpConst:
			words = append(words, number(n.Imm>>(32*w)&0xffffffff))
		case n.Op == ir.OpLane:
			words = append(words, g.lane(n.Table, false))
		case int(n.Imm) < g.firstJob: // so a word that only passes through takes no register meanwhile
			words = append(words, g.fetchRecord(int(n.Imm)))
		default:
			words = append(words, g.argument(uintptr(g.addJobWord(jobWord{int(n.Imm) - g.firstJob, w}))))
		}
	}
	return words
}
