package ir

import "slices"

type openLoop struct {
	Loop
	outer     *Func
	enclosing *openLoop
	captured  map[Value]Value
}

// A Trip stands for the counter of a loop.
type Trip struct{ b *Builder }

// Repeat runs body n times, each time on the state that the last returned. It calls body once, to record it; the
// back end decides what to unroll. The body may change its slice in place and read values from outside. In a loop
// inside another, what differs between trips must be the state or a TripConst.
func Repeat[V Var](n int, state []V, body func(t Trip, state []V) []V) []V {
	return wrapEach[V](repeat(n, refsOf(state), func(t Trip, state []ref) []ref { return refsOf(body(t, wrapEach[V](state))) }))
}

// RepeatPair is Repeat for a state of two types, which the body changes in place.
func RepeatPair[V, W Var](n int, vs []V, ws []W, body func(t Trip, vs []V, ws []W)) ([]V, []W) {
	split := func(state []ref) ([]V, []W) { return wrapEach[V](state[:len(vs)]), wrapEach[W](state[len(vs):]) }
	return split(repeat(n, slices.Concat(refsOf(vs), refsOf(ws)), func(t Trip, state []ref) []ref {
		vs, ws := split(state)
		body(t, vs, ws)
		return slices.Concat(refsOf(vs), refsOf(ws))
	}))
}

func repeat(n int, state []ref, body func(t Trip, state []ref) []ref) []ref {
	b := state[0].b
	if n < 1 {
		panic("ir: a loop needs at least one trip")
	}
	words, scratch := len(state), b.scratch
	withScratch := func(state []ref) []ref {
		if scratch == nil {
			return state
		}
		return append(state, scratch.ref)
	}
	withoutScratch := func(state []ref) []ref {
		if scratch != nil {
			scratch.ref = state[words]
		}
		return state[:words]
	}
	state = withScratch(state)
	loop := &openLoop{Loop{Trips: n, Body: &Func{}}, b.f, b.loop, map[Value]Value{}}
	for i, x := range state {
		loop.State = append(loop.State, b.use(x))
		state[i] = ref{b, loop.Body, loop.Body.AddInput(x.f.Nodes[x.v].Type, PerNonce)}
	}
	b.f, b.loop = loop.Body, loop
	next := body(Trip{b}, withoutScratch(state))
	if len(next) != words || scratch != b.scratch {
		panic("ir: a loop's body changed the size of its state, or made a scratch")
	}
	for _, x := range withScratch(next) {
		loop.Body.Outputs = append(loop.Body.Outputs, b.use(x))
	}
	b.f, b.loop = loop.outer, loop.enclosing

	node := b.f.Append(loop.Node())
	for i := range state {
		state[i] = ref{b, b.f, b.f.Append(loop.Result(node, i))}
	}
	return withoutScratch(state)
}

// PerTrip is pick(i) in trip i. What pick records lies outside the loop, so it cannot read the state. A loop that
// picks values which depend on the nonce is always unrolled.
func PerTrip[V Var](t Trip, pick func(i int) V) V {
	b, loop := t.b, t.b.loop
	b.f = loop.outer
	feed := make([]Value, loop.Trips)
	for i := range feed {
		feed[i] = b.use(refOf(pick(i)))
	}
	b.f = loop.Body
	return wrap[V](ref{b, b.f, loop.feed(feed)})
}

// TripConst is the round constant pick(i) in trip i.
func TripConst[T Unsigned](t Trip, pick func(i int) T) Word[T] {
	return PerTrip(t, func(i int) Word[T] { return Const(t.b, pick(i)) })
}

func (l *openLoop) feed(values []Value) Value {
	l.Feeds = append(l.Feeds, values)
	return l.Body.AddInput(l.outer.Nodes[values[0]].Type, PerNonce)
}

// capture lets the body read a value from outside.
func (l *openLoop) capture(r ref) Value {
	if l == nil {
		panic("ir: a value is unset, or is used outside the graph or the loop that made it")
	}
	v := r.v
	if r.f != l.outer {
		v = l.enclosing.capture(r)
	}
	inner, ok := l.captured[v]
	if ok {
		return inner
	}
	if n := l.outer.Nodes[v]; n.Op == OpConst {
		inner = l.Body.Append(n)
	} else {
		inner = l.feed(slices.Repeat([]Value{v}, l.Trips))
	}
	l.captured[v] = inner
	return inner
}
