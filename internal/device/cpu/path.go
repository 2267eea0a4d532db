package cpu

import (
	"fmt"
	"strings"

	"adit/internal/compiler/arm64"
	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/vector/stream"
	"adit/internal/compiler/x86"
)

// A Path is a way to run a hash on the processor.
type Path int

// The paths, slowest first for each kind of processor.
const (
	Interpreter Path = iota
	AVX2             // Haswell to Comet Lake, and Zen to Zen 2
	AVX2VAES         // Zen 3
	AVX2GFNI         // Alder Lake and its successors
	AVX512           // Skylake's and Cascade Lake's servers
	AVX512GFNI       // Ice Lake, Zen 4 and later

	NEON     // Raspberry Pi 3 and 4
	NEONAES  // Raspberry Pi 5, Graviton 2 and Ampere Altra
	NEONSHA3 // Apple's, and Graviton 3 and later

	Fastest = NEONSHA3
)

var paths = [...]struct {
	name, description string
	x86               x86.Features
	arm64             arm64.Features
}{
	Interpreter: {"interpreter", "interpreter", 0, 0},
	AVX2:        {"avx2", "AVX2", x86.AVX2, 0},
	AVX2VAES:    {"avx2-vaes", "AVX2 with VAES", x86.AVX2 | x86.VAES, 0},
	AVX2GFNI:    {"avx2-gfni", "AVX2 with VAES and GFNI", x86.AVX2 | x86.VAES | x86.GFNI, 0},
	AVX512:      {"avx512", "AVX-512", x86.AVX2 | x86.AVX512, 0},
	AVX512GFNI:  {"avx512-gfni", "AVX-512 with VAES and GFNI", x86.AVX2 | x86.VAES | x86.GFNI | x86.AVX512 | x86.VBMI, 0},
	NEON:        {"neon", "NEON", 0, arm64.NEON},
	NEONAES:     {"neon-aes", "NEON with AES", 0, arm64.NEON | arm64.AES},
	NEONSHA3:    {"neon-sha3", "NEON with AES and SHA3", 0, arm64.NEON | arm64.AES | arm64.SHA3},
}

// String is the name that ParsePath takes.
func (p Path) String() string { return paths[p].name }

// ParsePath finds a path by its name.
func ParsePath(name string) (Path, error) {
	var names []string
	for p, path := range paths {
		if path.name == name {
			return Path(p), nil
		}
		names = append(names, path.name)
	}
	return 0, fmt.Errorf("unknown CPU path %q: choose one of %s", name, strings.Join(names, ", "))
}

// Paths lists the paths that this processor has, slowest first.
func Paths() (have []Path) {
	onX86, onARM := x86.Detect(), arm64.Detect()
	for p, path := range paths {
		if onX86.Has(path.x86) && onARM.Has(path.arm64) {
			have = append(have, Path(p))
		}
	}
	return have
}

// choosePath returns the fastest usable path up to the limit, and describes it. A limit for the other kind of processor
// is none, so that a farm can share a config file. The probe tells whether generated code may run.
func choosePath(limit Path, probe func() error) (best Path, description string) {
	for _, p := range Paths() {
		if p <= limit || limit != Interpreter && (p >= NEON) != (limit >= NEON) {
			best = p
		}
	}
	if best == Interpreter {
		if limit > Interpreter {
			return best, "interpreter, because vector code needs AVX2 and AES-NI, or ARM64"
		}
	} else if err := probe(); err != nil {
		return Interpreter, fmt.Sprintf("interpreter, because %v", err)
	}
	return best, paths[best].description
}

func (p Path) compile(graph *ir.Func) (vector.Program, error) {
	switch {
	case p == Interpreter:
		return vector.Interpret(graph), nil
	case p >= NEON:
		return arm64.Compile(graph, paths[p].arm64|arm64.Detect()&arm64.Apple)
	default:
		return x86.Compile(graph, paths[p].x86|x86.Detect()&x86.Zen5)
	}
}

func (p Path) hasStreams() bool { return p != Interpreter }

func (p Path) compileStreams(graph *ir.Func, o stream.Options) (vector.Program, error) {
	if p >= NEON {
		return arm64.CompileStreams(graph, paths[p].arm64|arm64.Detect()&arm64.Apple, o)
	}
	return x86.CompileStreams(graph, paths[p].x86, o)
}
