package stream

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"
	"unsafe"

	"adit/internal/compiler/execmem"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
)

// ErrUnsupported is in the error for a graph that has operations on bytes, or others that only lanes have.
var ErrUnsupported = errors.New("streams lack an operation")

// Granule is the fewest nonces by which a run is timed. A caller offers the counts that divide what it will run.
const Granule = 12

// Counts are the numbers of streams that are worth trying.
var Counts = []int{1, 2, 3, 4, 6, 8, 12, 24}

// Options say what a program may choose from.
type Options struct {
	Counts []int // of streams, rising
	// MoreCounts go on from those, for a graph that prefetches each cell just before it loads it. In any other, only the
	// streams within the processor's reorder window can wait together.
	MoreCounts []int
	// AllPerNonce gives the inputs of the job rows too, like the others.
	AllPerNonce bool
	Threads     int // that run the program together
}

// A program has a kernel for each number of streams.
type program struct {
	kernels    []*kernel
	perJob     []bool // by input
	frameSize  int    // the largest
	memorySize int
	tuner      *tuner
}

type kernel struct {
	streams         int
	code            *execmem.Code
	frame           []byte
	inputs, outputs [][]int32 // offsets from the base, by stream
}

// Compile takes a graph whose inputs and outputs are 32-bit words, as the builder recorded it.
func Compile(f *ir.Func, t *Target, o Options) (vector.Program, error) {
	g, err := selectGraph(f, t)
	if err != nil {
		return nil, err
	}
	counts := o.Counts
	if g.root.hasWaits() {
		counts = slices.Concat(counts, o.MoreCounts)
	}
	p, stride := &program{tuner: newTuner(len(counts), o.Threads)}, 0
	for _, v := range f.Inputs {
		p.perJob = append(p.perJob, f.Uniform(v) && !o.AllPerNonce)
	}
	for _, m := range f.Memories() { // a graph has one at a time
		const padding = 11 * cacheLine // keeps the streams in different sets of the cache
		stride = max(stride, int(m.Bytes()+cacheLine-1)/cacheLine*cacheLine+padding)
	}
	scratchSize := slices.Max(counts) * stride
	if scratchSize >= vector.MaxScratch {
		return nil, fmt.Errorf("a thread would need %d MiB of memory, and can use only %d", scratchSize>>20, vector.MaxScratch>>20)
	}
	for _, streams := range counts {
		k, err := g.compile(t, streams, stride)
		if err != nil {
			p.Close()
			return nil, err
		}
		p.kernels, p.frameSize = append(p.kernels, k), max(p.frameSize, (len(k.frame)+cacheLine-1)/cacheLine*cacheLine)
	}
	p.memorySize = p.frameSize + scratchSize + cacheLine
	return p, nil
}

func (g *graph) compile(t *Target, streams, stride int) (*kernel, error) {
	c := &compiler{target: t, frame: newFrame(), streams: streams, stride: stride}
	c.Encoder = t.NewEncoder(c.frame.constant)
	c.newAllocator(g.root, nil).compileSteps()
	c.leave(finished)

	k := &kernel{streams: streams}
	offsets := func(variables []*node, stream int) (offsets []int32) {
		for _, n := range variables {
			offsets = append(offsets, c.frame.variable(n.in(stream)))
		}
		return offsets
	}
	for stream := range streams {
		k.inputs, k.outputs = append(k.inputs, offsets(g.inputs, stream)), append(k.outputs, offsets(g.outputs, stream))
	}
	code, err := execmem.New(c.Code())
	k.code, k.frame = code, c.frame.image()
	return k, err
}

func (p *program) Close() {
	for _, k := range p.kernels {
		k.code.Close()
	}
}

// Tuning reports whether the threads are trying numbers of streams.
func (p *program) Tuning() bool { return p.tuner.busy() }

type runner struct {
	*program
	scratch *vector.Scratch
	job     []uint64
	clock   stopwatch
}

func (p *program) NewRunner(scratch *vector.Scratch) (vector.Runner, error) {
	if err := scratch.Reserve(p.memorySize); err != nil {
		return nil, err
	}
	return &runner{program: p, scratch: scratch}, nil
}

func (r *runner) SetJob(inputs []uint64, _ *ir.Dataset) { r.job = append(r.job[:0], inputs...) }

func (r *runner) Run(in, out []vector.Row, lanes int) {
	timed, pick := lanes >= Granule, r.tuner.likeliest
	if timed {
		pick = r.tuner.choose
	}
	choice := pick()
	r.clock.start()
	for first, i := 0, choice; first < lanes; first += r.kernels[i].streams {
		for i > 0 && r.kernels[i-1].streams >= lanes-first {
			i--
		}
		r.run(r.kernels[i], in, out, first, lanes)
	}
	if timed {
		r.tuner.report(choice, r.clock.total/time.Duration(lanes))
	}
}

// run takes the nonces from first on through a kernel. Streams that have none repeat the last.
func (r *runner) run(k *kernel, in, out []vector.Row, first, lanes int) {
	memory := r.scratch.Bytes()
	at := func(offset int32) []byte { return memory[r.frameSize+int(offset):] }
	copy(at(-int32(len(k.frame))), k.frame) // the thread's other runners share the memory
	for stream, offsets := range k.inputs {
		job, rows := r.job, in
		for i, offset := range offsets {
			var x uint32
			if r.perJob[i] {
				x, job = uint32(job[0]), job[1:]
			} else {
				x, rows = rows[0][min(first+stream, lanes-1)], rows[1:]
			}
			binary.LittleEndian.PutUint32(at(offset), x)
		}
	}
	for next := 0; next != finished; next = int(int64(binary.LittleEndian.Uint64(at(resumeAt)))) {
		k.call(next, &at(0)[0])
		r.clock.lap()
	}
	for stream, offsets := range k.outputs[:min(k.streams, lanes-first)] {
		for i, offset := range offsets {
			out[i][first+stream] = binary.LittleEndian.Uint32(at(offset))
		}
	}
	runtime.KeepAlive(r)
}

// call is not inlined, because its entry is a preemption point.
//
//go:noinline
func (k *kernel) call(offset int, base *byte) {
	k.code.Call(offset, &execmem.Args{Memory: unsafe.Pointer(base)})
}
