package ptx

import (
	"slices"

	"adit/internal/compiler/ir"
)

// writeLoop returns the words of the final state.
func (g *graphWriter) writeLoop(l ir.Loop, c *checkpoint) []Operand {
	body := g.newGraphWriter(l.Body)
	var state []Operand
	for i, v := range l.State {
		for _, word := range g.wordsOf(v) {
			state = append(state, g.Op("mov.u32", word))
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
	var trip, end Operand
	if c != nil {
		trip, end = g.enter(c)
	}
	pairs := body.makePairs()
	if c == nil {
		trip, end = g.Op("mov.u32", "0"), Number(l.Trips)
	}
	writeTrip := func() {
		for _, p := range pairs {
			g.Do("mov.b64", p.words, p.whole)
		}
		for space, feeds := range [][]int{constant, perJob} {
			values := g.loadFeeds(l, feeds, trip, space == 1)
			for k, i := range feeds {
				body.values[inputs[i]] = values[k]
			}
		}
		// A parallel move: the next state may be a permutation of the old one, so read it all before writing any.
		next := body.write()
		for i := range next {
			next[i] = g.Op("mov.u32", next[i])
		}
		for i := range next {
			g.Do("mov.u32", state[i], next[i])
		}
		for _, p := range pairs {
			g.Do("mov.b64", p.whole, p.words)
		}
	}
	if c == nil && len(constant)+len(perJob) == 0 {
		g.repeat(l.Trips, writeTrip)
	} else {
		g.Loop(trip, "1", end, writeTrip)
	}
	if c != nil { // suspend if the launch ends inside this loop
		g.jumpIf(g.until(), "lt", Number(c.end), c.suspend)
	}
	return state
}

// loadFeeds stores some feeds as a table, in constant memory or in the kernel's parameter, and loads one trip's values.
func (g *graphWriter) loadFeeds(l ir.Loop, feeds []int, trip Operand, perJob bool) (values [][]Operand) {
	if len(feeds) == 0 {
		return nil
	}
	space, symbol := "const", Operand("constants")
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
	address := g.Wide("mad.wide.u32", trip, Number(4*len(offsets)/l.Trips), g.Wide("mov.u64", symbol))
	for _, i := range feeds {
		words := make([]Operand, wordsIn(g.f.Nodes[l.Feeds[i][0]].Type))
		for w := range words {
			words[w], offsets = g.Op("ld."+space+".u32", At(address, offsets[0])), offsets[1:]
		}
		values = append(values, words)
	}
	return values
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
