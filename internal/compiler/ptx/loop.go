package ptx

import (
	"slices"

	"adit/internal/compiler/ir"
)

// writeLoop returns the words of the final state.
func (g *graphWriter) writeLoop(l ir.Loop, c *checkpoint) []operand {
	body := g.newGraphWriter(l.Body)
	var state []operand
	for i, v := range l.State {
		for _, word := range g.wordsOf(v) {
			state = append(state, g.op("mov.u32", word))
		}
		body.values[l.Body.Inputs[i]] = slices.Clone(state[len(state)-wordsIn(g.f.Nodes[v].Type):])
		input, next := l.Body.Inputs[i], l.Body.Nodes[l.Body.Outputs[i]]
		if g.f.Uniform(v) && next.Op == ir.OpAdd && next.Args[0] == input && l.Body.Uniform(next.Args[1]) {
			body.counters = append(body.counters, input)
		}
	}
	inputs := l.Body.Inputs[len(l.State):]
	var constant, perJob []int
	for i, feed := range l.Feeds {
		switch {
		case ir.Invariant(feed):
			body.values[inputs[i]] = g.wordsOf(feed[0])
		case slices.ContainsFunc(feed, func(v ir.Value) bool { return g.f.Nodes[v].Op != ir.OpConst }):
			perJob = append(perJob, i)
		default:
			constant = append(constant, i)
		}
	}
	var trip, end operand
	if c != nil {
		trip, end = g.enter(c)
	}
	pairs := body.pairUp()
	if c == nil {
		trip, end = g.op("mov.u32", "0"), number(l.Trips)
	}
	writeTrip := func() {
		for _, p := range pairs {
			g.do("mov.b64", p.words, p.whole)
		}
		for space, feeds := range [][]int{constant, perJob} {
			row := g.readRow(l, feeds, trip, space == 1)
			for k, i := range feeds {
				body.values[inputs[i]] = row[k]
			}
		}
		// The next state may name the old one in another order, so it is read before any of it is written.
		next := body.write()
		for i := range next {
			next[i] = g.op("mov.u32", next[i])
		}
		for i := range next {
			g.do("mov.u32", state[i], next[i])
		}
		for _, p := range pairs {
			g.do("mov.b64", p.whole, p.words)
		}
	}
	switch {
	case c != nil:
		g.loop(trip, "1", end, writeTrip)
		g.leave(c)
	case len(constant)+len(perJob) == 0:
		g.repeat(l.Trips, writeTrip)
	default:
		g.loop(trip, "1", end, writeTrip)
	}
	return state
}

// readRow lays some feeds out as a table, in constant memory or in the kernel's parameter, and reads a trip's row.
func (g *graphWriter) readRow(l ir.Loop, feeds []int, trip operand, perJob bool) (row [][]operand) {
	if len(feeds) == 0 {
		return nil
	}
	space, symbol := "const", operand("constants")
	if perJob {
		space, symbol = "param", "arguments"
	}
	var offsets []int
	for t := range l.Trips {
		for _, i := range feeds {
			v := l.Feeds[i][t]
			for w := range wordsIn(g.f.Nodes[v].Type) {
				if perJob {
					offsets = append(offsets, g.addJobWord(g.jobWordOf(v, w)))
				} else {
					offsets = append(offsets, g.addConstant(g.wordsOf(v)[w]))
				}
			}
		}
	}
	address := g.wide("mad.wide.u32", trip, number(4*len(offsets)/l.Trips), g.wide("mov.u64", symbol))
	for _, i := range feeds {
		words := make([]operand, wordsIn(g.f.Nodes[l.Feeds[i][0]].Type))
		for w := range words {
			words[w], offsets = g.op("ld."+space+".u32", at(address, offsets[0])), offsets[1:]
		}
		row = append(row, words)
	}
	return row
}

// jobWordOf finds a word of a uniform value among the outputs of the job's function, adding an output if need be.
func (g *graphWriter) jobWordOf(v ir.Value, w int) jobWord {
	n, job := g.f.Nodes[v], g.kernel.job
	if n.Op == ir.OpInput {
		return jobWord{int(n.Imm) - g.firstJob, w}
	}
	if n.Op == ir.OpExtract {
		n.Args = []ir.Value{job.Outputs[g.jobWordOf(n.Args[0], 0).output]}
	}
	job.Outputs = append(job.Outputs, job.Append(n))
	return jobWord{len(job.Outputs) - 1, w}
}
