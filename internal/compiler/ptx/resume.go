package ptx

import (
	"cmp"
	"regexp"
	"slices"
	"unsafe"

	"adit/internal/compiler/ir"
)

// A kernel whose hash takes long can be suspended and resumed. The trips of its long outer loops are numbered in one
// sequence of steps, and a launch runs those from Arguments.From up to Arguments.Until. Between launches a thread's live
// registers lie in global memory, after the scratch of the whole grid.

const (
	// longHash is the instructions from which a kernel is resumable: some 30 ms on a full H100.
	longHash = 1 << 23
	// A loop is long if it has at least 1/longLoop of the instructions.
	longLoop = 64
)

// A checkpoint is the top of a long loop.
type checkpoint struct {
	loop                   *ir.Node
	first, end             int // its steps
	enter, suspend, resume operand
	offset                 int // of enter, in the kernel's text
}

// planCheckpoints leaves out a scratch in shared memory, which does not outlive a launch and is never large.
func (f *frame) planCheckpoints(body *ir.Func, loads []load) {
	k, long := f.kernel, cmp.Or(f.target.LongHash, longHash)
	if k.Scratch.Bytes() == 0 || k.Work.Instructions < long {
		return
	}
	for v := range body.Nodes {
		if n := &body.Nodes[v]; n.Op == ir.OpLoop && longLoop*loads[v].issued >= k.Work.Instructions {
			c := &checkpoint{loop: n, first: k.Steps, end: k.Steps + int(n.Imm), enter: f.label(), suspend: f.label(), resume: f.label()}
			f.checkpoints, k.Steps = append(f.checkpoints, c), c.end
		}
	}
	k.FirstSteps = max(k.Steps*(long/8)/k.Work.Instructions, 1)
}

// checkpointAt is nil for a loop that always runs to its end.
func (f *frame) checkpointAt(loop *ir.Node) *checkpoint {
	for _, c := range f.checkpoints {
		if c.loop == loop {
			return c
		}
	}
	return nil
}

func (f *frame) from() operand  { return f.argument(unsafe.Offsetof(Arguments{}.From)) }
func (f *frame) until() operand { return f.argument(unsafe.Offsetof(Arguments{}.Until)) }

// resumable surrounds the code for one nonce with the ways into and out of its checkpoints.
func (f *frame) resumable(write func()) {
	start := f.text.Len()
	for _, c := range slices.Backward(f.checkpoints) {
		f.jumpIf(f.from(), "ge", number(max(c.first, 1)), c.resume)
	}
	write()
	if len(f.checkpoints) == 0 {
		return
	}

	text, live := f.text.String(), make([][]operand, len(f.checkpoints))
	outside := registersIn(f.prologue.text.String() + text[:start])
	for i, c := range f.checkpoints {
		after := registersIn(text[c.offset:])
		live[i] = slices.DeleteFunc(registersIn(text[start:c.offset]), func(r operand) bool { return has(outside, r) || !has(after, r) })
		f.kernel.SavedBytes = max(f.kernel.SavedBytes, 4*len(live[i]))
	}
	done := f.label()
	f.do("bra", done)
	for i, c := range f.checkpoints {
		f.mark(c.suspend)
		saved := f.savedAddress()
		for w, r := range live[i] {
			f.do("st.global.u32", at(saved, 4*w), r)
		}
		f.do("bra", done)

		f.mark(c.resume)
		saved = f.savedAddress()
		for w, r := range live[i] {
			f.into(r, "ld.global.u32", at(saved, 4*w))
		}
		f.do("bra", c.enter)
	}
	f.mark(done)
}

// Only 32-bit registers hold a graph's values.
var wordRegister = regexp.MustCompile(`%r\d+`)

// registersIn is sorted.
func registersIn(text string) (all []operand) {
	for _, r := range wordRegister.FindAllString(text, -1) {
		all = append(all, operand(r))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func has(sorted []operand, r operand) bool {
	_, found := slices.BinarySearch(sorted, r)
	return found
}

func (f *frame) savedAddress() operand {
	k := f.kernel
	threads := f.wide("cvt.u64.u32", f.op("mul.lo.u32", f.op("mov.u32", "%nctaid.x"), number(k.Threads)))
	first := f.wide("mad.lo.u64", threads, number(k.Scratch.Bytes()), f.wide("ld.param.u64", parameter(unsafe.Offsetof(Arguments{}.Scratch))))
	thread := f.op("mad.lo.u32", f.op("mov.u32", "%ctaid.x"), number(k.Threads), f.op("mov.u32", "%tid.x"))
	return f.wide("mad.wide.u32", thread, number(k.SavedBytes), first)
}

// enter is written once the loop's state is in its registers. It returns the launch's first trip, and its end.
func (f *frame) enter(c *checkpoint) (trip, end operand) {
	f.mark(c.enter)
	c.offset, f.passed = f.text.Len(), f.passed+1
	f.scratch.(*globalScratch).held.in = nil // a resumed block has an empty tray
	f.jumpIf(f.until(), "eq", number(c.first), c.suspend)
	trip = f.op("sub.u32", f.op("max.u32", f.from(), number(c.first)), number(c.first))
	return trip, f.op("sub.u32", f.op("min.u32", f.until(), number(c.end)), number(c.first))
}

// leave is written after the loop.
func (f *frame) leave(c *checkpoint) { f.jumpIf(f.until(), "lt", number(c.end), c.suspend) }
