package ptx

import (
	"cmp"
	"fmt"
	"strings"
	"unsafe"

	"adit/internal/compiler/ir"
)

// A kernelWriter writes the code around a graph, and holds what the whole kernel shares: the parameter, the tables and
// the constants.
type kernelWriter struct {
	*writer          // the loop over nonces
	prologue *writer // what runs once before it
	target   Target
	kernel   *Kernel

	tables       Operand // the address of Kernel.Tables
	shared       Operand // the address of their copy in shared memory
	scratch      scratch
	head         sharedHead
	checkpoints  []*checkpoint
	checkpointAt map[*ir.Node]*checkpoint // nil for a loop that always runs to its end
	passed       int                      // how many checkpoints have been written
	constants    []string
	lanes        map[laneKey]Operand
	loaded       map[uint64]Operand // the registers that opaque has loaded
	one          Operand            // the register that nonUniformOne has loaded
}

type laneKey struct {
	table  *ir.Table
	column bool
}

func newKernelWriter(k *Kernel, t Target) *kernelWriter {
	r := &registers{}
	return &kernelWriter{writer: &writer{registers: r}, prologue: &writer{registers: r}, target: t, kernel: k,
		checkpointAt: map[*ir.Node]*checkpoint{}, lanes: map[laneKey]Operand{}, loaded: map[uint64]Operand{}}
}

func writeKernel(k *Kernel, body *ir.Func, exit Exit, t Target) (*Kernel, error) {
	threads, blocks := t.blockOf(body, len(k.Tables) > 0)
	threads, blocks = cmp.Or(t.Tuning.Threads, threads), cmp.Or(t.Tuning.Blocks, blocks)
	k.Threads, k.SharedBytes = threads, 4*len(k.Tables)
	kw := newKernelWriter(k, t)
	kw.tables = kw.prologue.WideArgument(unsafe.Offsetof(Arguments{}.Tables))
	if err := kw.allocateScratch(body); err != nil {
		return nil, err
	}
	registers := minBlocksDirective(blocks)
	switch {
	case k.Scratch.Bytes() > 0:
		registers = minBlocksDirective(blocks * threads / k.Threads)
	case t.CoScheduled && kw.scratch != nil:
		k.HighPriority = true
	case t.CoScheduled && k.SharedBytes == 0:
		k.Filler, k.Threads, registers = true, fillerThreads, ".maxnreg "+string(Number(fillerRegisters))
	}
	kw.copyTables()
	kw.copyHead(headWords(body), blocks)
	kw.writeGridLoop(body, len(body.Inputs)-len(k.job.Outputs), exit)

	if size := k.parameterBytes(); size > maxParameterBytes {
		return nil, fmt.Errorf("a job's values need %d bytes of kernel parameters, and %d is the limit", size, maxParameterBytes)
	}
	kw.finish(registers)
	return k, nil
}

// Cap the filler kernels' registers, so that two of their blocks and a high-priority one fit on an SM.
const fillerThreads, fillerRegisters = 256, 96

// minBlocksDirective makes ptxas cap the registers so that this many blocks fit on an SM.
func minBlocksDirective(blocks int) string { return ".minnctapersm " + string(Number(blocks)) }

// finish sets the kernel's text. The directive bounds its registers.
func (kw *kernelWriter) finish(registers string) {
	// No instruction here is newer than PTX 7.0 and sm_80, and the driver compiles that for any later card.
	kw.kernel.Text = fmt.Sprintf(`.version 7.0
.target sm_%d
.address_size 64
.extern .shared .align 16 .b8 tables[];
.const .align 16 .b32 constants[] = {%s};
.visible .entry %s(.param .align 8 .b8 arguments[%d]) .maxntid %d %s {
%s%s%sret;
}
`, min(kw.target.SM, 80), strings.Join(append(kw.constants, "0"), ", "), Entry, kw.kernel.parameterBytes(), kw.kernel.Threads, registers,
		kw.declarations(), kw.prologue.text.String(), kw.text.String())
}

// Argument loads the 32-bit field at this offset of Arguments.
func (w *writer) Argument(offset uintptr) Operand {
	return w.Op("ld.param.u32", At("arguments", int(offset)))
}

// WideArgument loads a 64-bit field.
func (w *writer) WideArgument(offset uintptr) Operand {
	return w.Wide("ld.param.u64", At("arguments", int(offset)))
}

func (kw *kernelWriter) copyTables() {
	if len(kw.kernel.Tables) == 0 {
		return
	}
	p := kw.prologue
	kw.shared = p.Op("mov.u32", "tables")
	offset := p.Op("mul.lo.u32", p.Op("mov.u32", "%tid.x"), "16")
	p.Loop(offset, Number(16*kw.kernel.Threads), Number(4*len(kw.kernel.Tables)), func() {
		words := p.LoadWords("global", 4, At(p.Wide("mad.wide.u32", offset, "1", kw.tables), 0))
		p.StoreWords("shared", At(p.Op("add.u32", kw.shared, offset), 0), words)
	})
	p.Do("bar.sync", "0")
}

// lane loads a per-lane constant in the prologue. For a lookup's column, it adds the tables' shared address.
func (kw *kernelWriter) lane(table *ir.Table, column bool) Operand {
	key, p := laneKey{table, column}, kw.prologue
	if kw.lanes[key] == "" {
		own := p.Wide("mad.wide.u32", p.Op("mov.u32", "%laneid"), "4", kw.tables)
		kw.lanes[key] = p.Op("ld.global.u32", At(own, 4*len(kw.kernel.Tables)))
		kw.kernel.Tables = append(kw.kernel.Tables, table.Words...)
		if column {
			kw.lanes[key] = p.Op("add.u32", kw.lanes[key], kw.shared)
		}
	}
	return kw.lanes[key]
}

// addJobWord appends a word to the kernel's parameter, and returns its offset.
func (kw *kernelWriter) addJobWord(w jobWord) int {
	kw.kernel.jobWords = append(kw.kernel.jobWords, w)
	return kw.kernel.parameterBytes() - 4
}

// addConstant appends a number to constant memory, and returns its offset.
func (kw *kernelWriter) addConstant(c Operand) int {
	kw.constants = append(kw.constants, string(c))
	return 4 * (len(kw.constants) - 1)
}

// opaque is a constant that ptxas cannot fold, so that a multiplication by it is not strength-reduced. It lives in a
// uniform register, which costs no read of the register file.
func (kw *kernelWriter) opaque(c uint64) Operand {
	if kw.loaded[c] == "" {
		kw.loaded[c] = kw.prologue.Op("ld.const.u32", At("constants", kw.addConstant(Number(c))))
	}
	return kw.loaded[c]
}

// nonUniformOne is an opaque 1 for instructions that already have their one uniform operand. It is padded on both sides:
// if ptxas loaded it together with opaque(1), that would leave its uniform register too.
func (kw *kernelWriter) nonUniformOne() Operand {
	if kw.one == "" {
		kw.addConstant("0")
		kw.one = kw.prologue.Op("ld.const.u32", At("constants", kw.addConstant("1")))
		kw.addConstant("0")
	}
	return kw.one
}
