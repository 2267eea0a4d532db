// Package execmem holds generated machine code and the memory that it works in, and calls it.
package execmem

import (
	"fmt"
	"unsafe"
)

// Code is a mapping that was writable while it was filled and is executable now. It is never both.
type Code struct{ memory []byte }

// New copies machine code into a mapping of its own.
func New(code []byte) (*Code, error) {
	memory, err := mapWritable(len(code))
	if err != nil {
		return nil, fmt.Errorf("mapping memory for code: %w", err)
	}
	copy(memory, code)
	c := &Code{memory}
	if err := makeExecutable(memory); err != nil {
		c.Close()
		return nil, fmt.Errorf("executable memory was refused: %w", err)
	}
	flushInstructions(memory)
	return c, nil
}

// Probe reports why the system will not make memory executable, if it will not.
func Probe() error {
	c, err := New([]byte{0})
	if err == nil {
		c.Close()
	}
	return err
}

// Args are a function's arguments. The call stub puts each in a fixed register.
type Args struct {
	Memory, Frame, Pool unsafe.Pointer
	In, Out             unsafe.Pointer // an outer loop has no outputs, and gets its per-trip constants in Out
	First, End          int            // the range of nonces
	Trips               int            // minus the number of trips of an outer loop to run
}

// Call runs the function at an offset. The function must not use the stack, and since the scheduler cannot preempt
// it, it should be brief.
func (c *Code) Call(offset int, args *Args) { call(&c.memory[offset], args) }

// Close unmaps the code, which nothing may be running.
func (c *Code) Close() {
	release(c.memory)
	c.memory = nil
}
