package cpu

import (
	"fmt"
	"strings"

	"adit/internal/compiler/ir"
	"adit/internal/compiler/vector"
	"adit/internal/compiler/x86"
)

// A Path is a way to run a hash on the processor.
type Path int

// The paths, slowest first.
const (
	Interpreter Path = iota
	AVX2             // Haswell to Comet Lake, and Zen to Zen 2
	AVX2VAES         // Zen 3
	AVX2GFNI         // Alder Lake and its successors
	AVX512           // Skylake's and Cascade Lake's servers
	AVX512GFNI       // Ice Lake, Zen 4 and later

	Fastest = AVX512GFNI
)

var paths = [...]struct {
	name, description string
	features          x86.Features
}{
	Interpreter: {"interpreter", "interpreter", 0},
	AVX2:        {"avx2", "AVX2", x86.AVX2},
	AVX2VAES:    {"avx2-vaes", "AVX2 with VAES", x86.AVX2 | x86.VAES},
	AVX2GFNI:    {"avx2-gfni", "AVX2 with VAES and GFNI", x86.AVX2 | x86.VAES | x86.GFNI},
	AVX512:      {"avx512", "AVX-512", x86.AVX2 | x86.AVX512},
	AVX512GFNI:  {"avx512-gfni", "AVX-512 with VAES and GFNI", x86.AVX2 | x86.VAES | x86.GFNI | x86.AVX512 | x86.VBMI},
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
	features := x86.Detect()
	for p, path := range paths {
		if features.Has(path.features) {
			have = append(have, Path(p))
		}
	}
	return have
}

// choosePath returns the fastest usable path up to the limit, and describes it. The probe tells whether generated
// code may run.
func choosePath(limit Path, probe func() error) (best Path, description string) {
	for _, p := range Paths() {
		if p <= limit {
			best = p
		}
	}
	if best == Interpreter {
		if limit > Interpreter {
			return best, "interpreter, because vector code needs AVX2 and AES-NI"
		}
	} else if err := probe(); err != nil {
		return Interpreter, fmt.Sprintf("interpreter, because %v", err)
	}
	return best, paths[best].description
}

func (p Path) compile(graph *ir.Func) (vector.Program, error) {
	if p == Interpreter {
		return vector.Interpret(graph), nil
	}
	return x86.Compile(graph, paths[p].features|x86.Detect()&x86.Zen5)
}
