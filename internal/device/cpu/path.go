package cpu

import (
	"fmt"
	"runtime"
	"strings"

	"adit/internal/ir"
)

// A Path is a way to run a hash on the processor.
type Path int

// The paths, slowest first.
const (
	Interpreter Path = iota
	fastest          = Interpreter
)

var paths = [...]struct{ name, description string }{
	Interpreter: {"interpreter", "interpreter"},
}

// String is the name that ParsePath takes.
func (p Path) String() string { return paths[p].name }

func (p Path) describe() string { return paths[p].description }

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

// Paths lists the paths that this machine can run, slowest first.
func Paths() []Path { return []Path{Interpreter} }

func choosePath(Path) (Path, string) { return Interpreter, "" }

func (p Path) compile(graph *ir.Func) (program, error) { return newInterpreted(graph), nil }

func processorName() string { return runtime.GOARCH + " processor" }
