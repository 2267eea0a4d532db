package ptx

import (
	"slices"

	"adit/internal/compiler/ir"
)

// A graphWriter writes the instructions of one function: the kernel's graph, or a loop's body. Each value is a list
// of 32-bit operands, lowest first, so that splitting and joining words writes nothing. A byte is zero-extended.
type graphWriter struct {
	*kernelWriter
	f        *ir.Func
	values   [][]Operand
	record   func(word int) Operand
	firstJob int // inputs from here on are the outputs of the job's function
	barriers []ir.Value
	fetched  map[Operand]recordWord
	quads    map[quad][]Operand
	fenced   bool                 // see fetchElement
	zeros    map[ir.Value]Operand // the zero high word of each rotation that is done in FP64
	counters []ir.Value           // inputs of a loop's body that are the same in every lane
}

// A recordWord says which word of the record a register holds, and how many checkpoints came before its load.
type recordWord struct{ word, passed int }

func (kw *kernelWriter) newGraphWriter(graph *ir.Func) *graphWriter {
	return &graphWriter{kernelWriter: kw, f: graph, values: make([][]Operand, len(graph.Nodes)), fetched: map[Operand]recordWord{}, quads: map[quad][]Operand{}}
}

func wordsIn(t ir.Type) int { return (t.Size() + 3) / 4 }

// writeGraph writes the kernel's graph, whose first inputs are the words of a record.
func (kw *kernelWriter) writeGraph(graph *ir.Func, record func(word int) Operand, barriers []ir.Value) []Operand {
	g := kw.newGraphWriter(graph)
	g.record, g.firstJob, g.barriers = record, len(graph.Inputs)-len(kw.kernel.job.Outputs), barriers
	return g.write()
}

func (g *graphWriter) write() []Operand {
	pipes := g.target.balancePipes(g.f, g.offloadPolicy())
	for v := range g.f.Nodes {
		if slices.Contains(g.barriers, ir.Value(v)) {
			g.barrier()
		}
		switch n := &g.f.Nodes[v]; n.Op {
		case ir.OpInput, ir.OpConst, ir.OpLane, ir.OpScratch: // written when first read
		case ir.OpLoop:
			g.values[v] = g.writeLoop(n.Loop(), g.checkpointAt[n])
		case ir.OpResult:
			first := 0
			for _, earlier := range g.f.Nodes[n.Args[0]].Args[:n.Imm] {
				first += wordsIn(g.f.Nodes[earlier].Type)
			}
			g.values[v] = g.values[n.Args[0]][first:][:wordsIn(n.Type)]
		default:
			if zero, ok := g.zeros[ir.Value(v)]; ok {
				g.values[v] = g.rotateInFP64(n, zero)
			} else {
				g.values[v] = g.instruction(n, pipes[v].offloaded)
			}
		}
	}
	if slices.Contains(g.barriers, ir.Value(len(g.f.Nodes))) {
		g.barrier()
	}
	return g.wordsOf(g.f.Outputs...)
}

// wordsOf lists the operands of several values.
func (g *graphWriter) wordsOf(values ...ir.Value) (words []Operand) {
	for _, v := range values {
		if g.values[v] == nil {
			g.values[v] = g.fetch(v)
		}
		for _, word := range g.values[v] {
			if from, ok := g.fetched[word]; ok && from.passed < g.passed { // reloading is cheaper than saving it
				word = g.fetchRecord(from.word)
			}
			words = append(words, word)
		}
	}
	return words
}

func (g *graphWriter) fetchRecord(word int) Operand {
	register := g.record(word)
	g.fetched[register] = recordWord{word, g.passed}
	return register
}

func (g *graphWriter) fetch(v ir.Value) (words []Operand) {
	n := &g.f.Nodes[v]
	for w := range wordsIn(n.Type) {
		switch {
		case n.Op == ir.OpConst:
			words = append(words, Number(n.Imm>>(32*w)&0xffffffff))
		case n.Op == ir.OpLane:
			words = append(words, g.lane(n.Table, false))
		case int(n.Imm) < g.firstJob: // loaded at its first use, so that it holds no register until then
			words = append(words, g.fetchRecord(int(n.Imm)))
		default:
			words = append(words, g.Argument(uintptr(g.addJobWord(jobWord{int(n.Imm) - g.firstJob, w}))))
		}
	}
	return words
}
