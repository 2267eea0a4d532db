package ptx

import (
	"math"
	"unsafe"
)

// Speeds are what the compiler needs to know of a card's units. Compute capability does not tell: mining cards have a slow
// dp4a, and the H20 has the H100's chip with slow doubles. The zero value is a GeForce 30 or 40.
type Speeds struct {
	SlowDot     bool `json:",omitempty"` // dp4a takes longer than two dp2a
	OnePipe     bool `json:",omitempty"` // mad does not run beside logic
	SlowFloats  bool `json:",omitempty"` // multiplying denormals takes longer than logic
	FastDoubles bool `json:",omitempty"` // multiplying them takes no longer than logic
	SlowShared  bool `json:",omitempty"` // a word of shared memory takes four slots, not two
}

// A Probe is the cycles that one SM takes for equally many of each kind of instruction.
type Probe struct {
	Logic, LogicAndMad, Dot, Float, Double, Shared uint32
}

// Speeds draws each line far from both cases. Two pipes take at most 1.5 slots for logic and mad, if their registers share a bank.
func (p Probe) Speeds() Speeds {
	slots := func(cycles uint32) float64 { return float64(cycles) / float64(p.Logic) }
	return Speeds{
		SlowDot: slots(p.Dot) > 3, OnePipe: slots(p.LogicAndMad) > 1.75, SlowFloats: slots(p.Float) > 1.5,
		FastDoubles: slots(p.Double) < 1.5, SlowShared: slots(p.Shared) > 3,
	}
}

// ProbeKernel is to be launched as one block. It runs so many trips of each test, as Arguments.Count, and writes a Probe at
// Arguments.Scratch.
func ProbeKernel(t Target) *Kernel {
	const threads, chains, rounds = 512, 8, 8 // enough independent instructions to hide any latency
	a := NewAssembly(t, threads, 4*threads)
	thread, out := a.Op("mov.u32", "%tid.x"), a.WideArgument(unsafe.Offsetof(Arguments{}.Scratch))
	own := a.Op("mad.lo.u32", thread, "4", a.Shared())
	a.Do("st.shared.u32", At(own, 0), own)

	// A step updates its first operand. Some read another chain's too, so that ptxas cannot merge steps.
	type step func(x, y Operand)
	var logic step = func(x, y Operand) { a.Do("lop3.b32", x, x, y, "305419896", "120") }
	var mad step = func(x, _ Operand) { a.Do("mad.lo.u32", x, x, a.opaque(3), x) } // one register, to leave logic the read ports
	var dot step = func(x, y Operand) { a.Do("dp4a.u32.u32", x, x, "16909060", y) }
	var float step = func(x, _ Operand) { a.Do("mul.rz.f32", x, x, "0f3f7fffff") }
	var double step = func(x, _ Operand) { a.Do("mul.rz.f64", x, x, a.opaqueWide(math.Float64bits(1+0x1p-32))) }
	var shared step = func(x, _ Operand) { a.Do("ld.shared.u32", x, At(x, 0)) }
	word := func(i int) Operand { return a.Op("mad.lo.u32", thread, a.opaque(3), Number(i+1)) }
	tests := []struct {
		start func(i int) Operand
		steps []step
	}{
		{word, []step{logic}}, {word, []step{logic, mad}}, {word, []step{dot}}, {word, []step{float}},
		{func(i int) Operand { return a.join(word(i), a.opaque(0)) }, []step{double}},
		{func(i int) Operand { return a.Op("mad.lo.u32", Number(i), a.opaque(0), own) }, []step{shared}},
	}

	// A reading is stored between two barriers. Otherwise it may be taken late, while other warps keep the SM busy.
	clock := func(test int, since Operand) Operand {
		a.Do("bar.sync", "0")
		cycles := a.Op("sub.u32", a.Op("mov.u32", "%clock"), since)
		a.DoIf(thread, "eq", "0", "st.global.u32", At(out, 4*test), cycles)
		a.Do("bar.sync", "0")
		return cycles
	}
	sum := a.Op("mov.u32", "0")
	for n, test := range tests {
		var x []Operand
		for i := range chains * len(test.steps) {
			x = append(x, test.start(i))
		}
		began := clock(n, "0")
		a.Loop(a.Op("mov.u32", "0"), "1", a.Argument(unsafe.Offsetof(Arguments{}.Count)), func() {
			for i := range rounds * len(x) {
				test.steps[i%len(test.steps)](x[i%len(x)], x[(i+len(test.steps))%len(x)])
			}
		})
		clock(n, began)
		for _, result := range x {
			if result.wide() {
				result = a.split(result)[0]
			}
			a.Do("xor.b32", sum, sum, result)
		}
	}
	a.Do("st.shared.u32", At(own, 0), sum) // or the tests would be dead code
	return a.Kernel(1)
}
