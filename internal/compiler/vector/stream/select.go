package stream

import (
	"encoding/binary"
	"fmt"
	"slices"

	"adit/internal/compiler/ir"
)

// A selector makes the routine of one function. It selects the stores and the loops, and the rest as they ask for it.
type selector struct {
	*selection
	*routine
	f         *ir.Func
	parent    *selector
	loop      ir.Loop // of which f is the body
	invariant []bool  // by feed

	width  int // of its vectors
	packs  []*pack
	varies []bool // between the streams

	scalars map[ir.Value]*node
	carried map[ir.Value]part // blocks of a loop's state
	loaded  map[chunk]*node
	stored  []*ir.Node // neighbouring stores that are yet to be selected
}

// A selection is what all selectors share.
type selection struct {
	*graph
	target *Target
	err    error
}

// A part is the bytes of a vector from an offset.
type part struct {
	vector *node
	offset int
}

func selectGraph(f *ir.Func, t *Target) (*graph, error) {
	g := &graph{root: &routine{}, base: &node{instruction: instruction{op: opBase, size: 8}, shared: true}, known: map[instruction]*node{}}
	all := &selection{graph: g, target: t}
	s := all.newSelector(f, g.root, varying(f, slices.Repeat([]bool{true}, len(f.Inputs))))
	for _, v := range f.Inputs {
		s.scalars[v] = s.newVariable(4, false)
		g.inputs = append(g.inputs, s.scalars[v])
	}
	s.selectEffects()
	for i, v := range f.Outputs {
		g.outputs = append(g.outputs, s.newVariable(4, false))
		s.assign(g.outputs[i], s.word(s.bytesOf(v)))
	}
	if all.err != nil {
		return nil, all.err
	}
	g.root.order(t)
	return g, nil
}

func (all *selection) newSelector(f *ir.Func, r *routine, varies []bool) *selector {
	s := &selector{
		selection: all, routine: r, f: f, varies: varies,
		scalars: map[ir.Value]*node{}, carried: map[ir.Value]part{}, loaded: map[chunk]*node{},
	}
	s.width, s.packs = choosePacks(f, all.target)
	return s
}

func (s *selector) refuse(n *ir.Node) *node {
	s.err = fmt.Errorf("%w: %v of %v", ErrUnsupported, n.Op, n.Type)
	return s.number(0)
}

// selectAt makes the nodes that a function selects belong at an earlier place.
func (s *selector) selectAt(v ir.Value, f func() *node) *node {
	before := s.at
	defer func() { s.at = before }()
	s.at = v
	return f()
}

func (s *selector) selectEffects() {
	for v, needed := range s.f.Needed(s.f.Outputs) {
		n := &s.f.Nodes[v]
		if !needed || n.Op != ir.OpLoop && n.Op != ir.OpPrefetch && !n.Op.Accesses() {
			continue
		}
		if !s.continuesStores(n) {
			s.selectStores()
		}
		s.at = ir.Value(v)
		switch n.Op {
		case ir.OpStore:
			s.stored = append(s.stored, n)
		case ir.OpPrefetch:
			for line := 0; line < n.Memory.CellBytes(); line += cacheLine {
				s.add(node{instruction: instruction{op: OpPrefetch}, address: s.addressOf(n, line)})
			}
		case ir.OpLoop:
			s.selectLoop(ir.Value(v), n.Loop())
		case ir.OpXorStore:
			s.refuse(n)
		}
	}
	s.selectStores()
	s.at = ir.Value(len(s.f.Nodes))
}

func (s *selector) selectLoop(v ir.Value, l ir.Loop) {
	body := s.newSelector(l.Body, &routine{depth: s.depth + 1, trips: l.Trips}, varyingInLoop(l, s.varies))
	body.parent, body.loop, body.counter = s, l, body.newVariable(8, true)
	for _, feed := range l.Feeds {
		body.invariant = append(body.invariant, ir.Invariant(feed))
	}
	groups := body.stateGroups()
	for _, words := range groups {
		first := l.Body.Inputs[words[0]]
		t := l.Body.Nodes[first].Type
		if t.Size() < 4 {
			s.refuse(&l.Body.Nodes[first])
			return
		}
		variable := body.newVariable(len(words)*t.Size(), t != ir.TypeBlock && !body.varies[first])
		body.variables = append(body.variables, variable)
		body.bind(variable, words, func(word int) ir.Value { return l.Body.Inputs[word] })
		s.assign(variable, s.valueOf(l.State, words))
	}
	body.selectEffects()
	var next []*node // all are computed before any variable changes
	for _, words := range groups {
		x := body.valueOf(l.Body.Outputs, words)
		if x.op == opVariable && x.routine == body.routine {
			x = body.pure(instruction{op: OpMove, size: x.size, a: x})
		}
		next = append(next, x)
	}
	for i, x := range next {
		body.assign(body.variables[i], x)
	}

	loop, results := s.add(node{instruction: instruction{op: opLoop}, body: body.routine, shared: true}), map[int]ir.Value{}
	for later := v + 1; int(later) < len(s.f.Nodes); later++ {
		if n := &s.f.Nodes[later]; n.Op == ir.OpResult && n.Args[0] == v {
			results[int(n.Imm)] = later
		}
	}
	for i, variable := range body.variables {
		result := s.add(node{instruction: instruction{op: opResult, size: variable.size, a: loop}, variable: variable, shared: variable.shared})
		s.bind(result, groups[i], func(word int) ir.Value { return results[word] })
	}
}

// stateGroups lists the words of the state that each variable holds. Neighbouring blocks share a vector.
func (s *selector) stateGroups() (groups [][]int) {
	var blocks []int
	for word := range s.loop.State {
		switch t := s.f.Nodes[s.f.Inputs[word]].Type; {
		case t == ir.TypeScratch || passesOn(s.loop, word):
		case t == ir.TypeBlock:
			blocks = append(blocks, word)
		default:
			groups = append(groups, []int{word})
		}
	}
	for size := s.width / blockBytes; len(blocks) > 0; blocks = blocks[size:] {
		if len(blocks) < size {
			size = 1
		}
		groups = append(groups, blocks[:size])
	}
	return groups
}

func passesOn(l ir.Loop, word int) bool { return l.Body.Outputs[word] == l.Body.Inputs[word] }

// bind says that a node holds the values of some words of a loop's state.
func (s *selector) bind(n *node, words []int, value func(word int) ir.Value) {
	for i, word := range words {
		if n.isVector() {
			s.carried[value(word)] = part{n, i * blockBytes}
		} else {
			s.scalars[value(word)] = n
		}
	}
}

// valueOf selects some words of a loop's state as one node.
func (s *selector) valueOf(state []ir.Value, words []int) *node {
	var bytes []source
	for _, word := range words {
		bytes = append(bytes, s.bytesOf(state[word])...)
	}
	if len(bytes) < blockBytes {
		return s.word(bytes)
	}
	return s.vector(bytes)
}

// tableEntry loads a trip's value of a feed of constants.
func (s *selector) tableEntry(input *ir.Node) *node {
	var table []byte
	for _, v := range s.loop.Feeds[int(input.Imm)-len(s.loop.State)] {
		x, ok := constantOf(s.parent.bytesOf(v))
		if !ok {
			return s.refuse(input)
		}
		table = binary.LittleEndian.AppendUint64(table, x)
	}
	at := &address{base: s.base, index: s.shift(OpShl, 4, s.counter, 3), table: s.constant(table)}
	return s.add(node{instruction: instruction{op: opLoad, size: 8}, address: at, shared: true})
}
