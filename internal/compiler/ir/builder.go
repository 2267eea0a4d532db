package ir

// A Builder records a graph just as it is written: it folds, shares and drops nothing. Misuse is a bug in a hash's
// definition, so it panics.
type Builder struct {
	Params []U32 // of the job's dataset
	// Warps is set if the graph is for a GPU, whose threads can exchange values: see Cooperate.
	Warps bool
	// Streams is set if each nonce will have general registers, as on a CPU: see FullProduct and Scratch.Prefetch.
	Streams bool
	// Light is set if the graph will be given a Recipe's source in place of the dataset, and must compute each entry.
	Light     bool
	LookupGap int // a power of two, if set: see NewThinScratch

	f       *Func // where nodes go now: the graph, or the body of the open loop
	loop    *openLoop
	scratch *contents // of the scratch in use, if any

	spread     bool
	laneTables []*Table
}

// NewBuilder starts an empty graph.
func NewBuilder() *Builder { return &Builder{f: &Func{}} }

// A ref is a recorded value, with the function that holds it.
type ref struct {
	b *Builder
	f *Func
	v Value
}

// Var is any kind of recorded value.
type Var interface {
	~struct{ ref }
	irType() Type
}

func refOf[V Var](x V) ref { return struct{ ref }(x).ref }

func wrap[V Var](r ref) V { return V(struct{ ref }{r}) }

func typeOf[V Var]() Type {
	var x V
	return x.irType()
}

// record appends a node whose result is a V.
func record[V Var](b *Builder, n Node, args ...ref) V {
	n.Type = typeOf[V]()
	for _, a := range args {
		n.Args = append(n.Args, b.use(a))
	}
	return wrap[V](ref{b, b.f, b.f.Append(n)})
}

// fold records x op y for each y in turn.
func fold[V Var](op Op, x V, ys []V) V {
	for _, y := range ys {
		x = record[V](refOf(x).b, Node{Op: op}, refOf(x), refOf(y))
	}
	return x
}

// use names a recorded value in the function that is being built.
func (b *Builder) use(r ref) Value {
	if r.f == b.f {
		return r.v
	}
	return b.loop.capture(r)
}

// Inputs adds n inputs to the graph.
func Inputs[V Var](b *Builder, n int, c Class) []V {
	inputs := make([]V, n)
	for i := range inputs {
		inputs[i] = wrap[V](ref{b, b.f, b.f.AddInput(typeOf[V](), c)})
	}
	return inputs
}

// Finish names the graph's outputs and returns it.
func Finish[V Var](b *Builder, outputs ...V) *Func {
	for _, o := range outputs {
		b.f.Outputs = append(b.f.Outputs, b.use(refOf(o)))
	}
	return b.f
}
