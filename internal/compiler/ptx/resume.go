package ptx

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"unsafe"

	"adit/internal/compiler/ir"
)

// A kernel whose hash takes long can be suspended and resumed. The trips of its long outer loops are numbered in one
// sequence of steps, and a launch runs those from Arguments.From up to Arguments.Until. Between launches a thread's live
// registers lie in global memory, after the scratch of the whole grid.

const (
	// longHash is the instruction count from which a kernel is resumable: some 30 ms on a full H100.
	longHash = 1 << 23
	// A loop is long if it has at least 1/longLoop of the instructions.
	longLoop = 64
)

// A checkpoint is the top of a long loop.
type checkpoint struct {
	first, end             int // its steps
	enter, suspend, resume Operand
	offset                 int // of enter, in the kernel's text
}

// planCheckpoints skips a kernel whose scratch, or its head, is in shared memory, which does not outlive a launch.
func (kw *kernelWriter) planCheckpoints(body *ir.Func, usages []usage) {
	k, long := kw.kernel, cmp.Or(kw.target.LongHash, longHash)
	if k.Scratch.Bytes() == 0 || body.Has(ir.OpKeepHead) || k.Work.Instructions < long {
		return
	}
	for v := range body.Nodes {
		if n := &body.Nodes[v]; n.Op == ir.OpLoop && longLoop*usages[v].issued >= k.Work.Instructions {
			c := &checkpoint{first: k.Steps, end: k.Steps + int(n.Imm), enter: kw.Label(), suspend: kw.Label(), resume: kw.Label()}
			kw.checkpoints, kw.checkpointAt[n], k.Steps = append(kw.checkpoints, c), c, c.end
		}
	}
	k.FirstSteps = max(k.Steps*(long/8)/k.Work.Instructions, 1)
}

func (kw *kernelWriter) from() Operand  { return kw.Argument(unsafe.Offsetof(Arguments{}.From)) }
func (kw *kernelWriter) until() Operand { return kw.Argument(unsafe.Offsetof(Arguments{}.Until)) }

// resumable wraps the code for one nonce in the code that saves and restores registers at its checkpoints.
func (kw *kernelWriter) resumable(write func()) {
	start := kw.text.Len()
	for _, c := range slices.Backward(kw.checkpoints) {
		kw.jumpIf(kw.from(), "ge", Number(max(c.first, 1)), c.resume)
	}
	write()
	if len(kw.checkpoints) == 0 {
		return
	}

	text, live := kw.text.String(), make([][]Operand, len(kw.checkpoints))
	outside := registersIn(kw.prologue.text.String() + text[:start])
	for i, c := range kw.checkpoints {
		before, after := slices.Sorted(maps.Keys(registersIn(text[start:c.offset]))), registersIn(text[c.offset:])
		live[i] = slices.DeleteFunc(before, func(r Operand) bool { return outside[r] || !after[r] })
		kw.kernel.SavedBytes = max(kw.kernel.SavedBytes, 4*len(live[i]))
	}
	done := kw.Label()
	kw.Do("bra", done)
	for i, c := range kw.checkpoints {
		kw.Mark(c.suspend)
		saved := kw.savedAddress()
		for w, r := range live[i] {
			kw.Do("st.global.u32", At(saved, 4*w), r)
		}
		kw.Do("bra", done)

		kw.Mark(c.resume)
		saved = kw.savedAddress()
		for w, r := range live[i] {
			kw.into(r, "ld.global.u32", At(saved, 4*w))
		}
		kw.Do("bra", c.enter)
	}
	kw.Mark(done)
}

// Only 32-bit registers hold a graph's values.
var wordRegister = regexp.MustCompile(`%r\d+`)

func registersIn(text string) map[Operand]bool {
	set := map[Operand]bool{}
	for _, r := range wordRegister.FindAllString(text, -1) {
		set[Operand(r)] = true
	}
	return set
}

func (kw *kernelWriter) savedAddress() Operand {
	k := kw.kernel
	threads := kw.Wide("cvt.u64.u32", kw.Op("mul.lo.u32", kw.Op("mov.u32", "%nctaid.x"), Number(k.Threads)))
	first := kw.Wide("mad.lo.u64", threads, Number(k.Scratch.Bytes()), kw.WideArgument(unsafe.Offsetof(Arguments{}.Scratch)))
	thread := kw.Op("mad.lo.u32", kw.Op("mov.u32", "%ctaid.x"), Number(k.Threads), kw.Op("mov.u32", "%tid.x"))
	return kw.Wide("mad.wide.u32", thread, Number(k.SavedBytes), first)
}

// enter writes a checkpoint, after the loop's state is in its registers. It returns the launch's range of trips.
func (kw *kernelWriter) enter(c *checkpoint) (trip, end Operand) {
	kw.Mark(c.enter)
	c.offset, kw.passed = kw.text.Len(), kw.passed+1
	if s, ok := kw.scratch.(*stagedScratch); ok {
		s.staged.in = nil // a resumed block has an empty staging buffer
	}
	kw.jumpIf(kw.until(), "eq", Number(c.first), c.suspend)
	trip = kw.Op("sub.u32", kw.Op("max.u32", kw.from(), Number(c.first)), Number(c.first))
	return trip, kw.Op("sub.u32", kw.Op("min.u32", kw.until(), Number(c.end)), Number(c.first))
}
