package device

import "errors"

// An Isolated device has its driver in a process that can be replaced. Its methods are safe for concurrent use.
type Isolated interface {
	// Responsive reports whether the driver has answered a call since this was last asked, or has none to answer, as
	// when a load waits its turn to compile.
	Responsive() bool
	// Interrupt fails the calls under way. The next load has a new process.
	Interrupt()
}

// Crashed reports whether an error is a fault that a fresh start may cure, and not a refusal that would come again.
func Crashed(err error) bool {
	fault, ok := errors.AsType[interface {
		error
		Fatal() bool
	}](err)
	return ok && fault.Fatal()
}
