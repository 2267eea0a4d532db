package cuda

import (
	"runtime"
	"sync"
)

// Compilers is a semaphore that limits concurrent compilations. Each takes a core, and up to hundreds of MiB.
var compilers = make(chan struct{}, min(runtime.NumCPU(), 16))

// Compiling runs a compiler, ours or the driver's, within that limit.
func Compiling[T any](compile func() (T, error)) (T, error) {
	compilers <- struct{}{}
	defer func() { <-compilers }()
	return compile()
}

// A Module is PTX that the driver compiles once, however many cards load it. They must be of one compute capability.
type Module struct {
	Text string

	mu    sync.Mutex
	image []byte
}

// Load is Context.Load for the module's image.
func (m *Module) Load(ctx Context, entry string, threads, sharedBytes int) (Function, error) {
	image, err := m.Compile(ctx)
	if err != nil {
		return Function{}, err
	}
	return ctx.Load(image, entry, threads, sharedBytes)
}

// Compile does not cache a failure, which may be particular to one card.
func (m *Module) Compile(ctx Context) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.image == nil {
		image, err := Compiling(func() ([]byte, error) { return ctx.Compile(m.Text) })
		if err != nil {
			return nil, err
		}
		m.image = image
	}
	return m.image, nil
}
