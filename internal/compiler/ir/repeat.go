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
	b := refOf(state[0]).b
	if n < 1 {
		panic("ir: a loop needs at least one trip")
	}
	loop := &openLoop{Loop{Trips: n, Body: &Func{}}, b.f, b.loop, map[Value]Value{}}
	for _, x := range state {
		loop.State = append(loop.State, b.use(refOf(x)))
	}
	scratch := b.scratch
	if scratch != nil {
		loop.State = append(loop.State, b.use(scratch.ref))
	}
	b.f, b.loop = loop.Body, loop
	inputs := Inputs[V](b, len(state), PerNonce)
	if scratch != nil {
		*scratch = Inputs[contents](b, 1, PerNonce)[0]
	}
	next := body(Trip{b}, inputs)
	if len(next) != len(state) || scratch != b.scratch {
		panic("ir: a loop's body changed the size of its state, or made a scratch")
	}
	if Finish(b, next...); scratch != nil {
		Finish(b, *scratch)
	}
	b.f, b.loop = loop.outer, loop.enclosing

	node := b.f.Append(loop.Node())
	results := make([]V, len(state))
	for i := range results {
		results[i] = wrap[V](ref{b, b.f, b.f.Append(loop.Result(node, i))})
	}
	if scratch != nil {
		scratch.ref = ref{b, b.f, b.f.Append(loop.Result(node, len(state)))}
	}
	return results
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
