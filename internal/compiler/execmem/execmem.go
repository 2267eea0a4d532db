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

// Args are what a function finds in the registers of these names.
type Args struct {
	DI, SI, DX, R8, R9 unsafe.Pointer
	CX, R13, R15       int
}

// Call runs the function at an offset. The function must not use the stack, and since the scheduler cannot preempt
// it, it should be brief.
func (c *Code) Call(offset int, args *Args) { call(&c.memory[offset], args) }

// Close unmaps the code, which nothing may be running.
func (c *Code) Close() {
	release(c.memory)
	c.memory = nil
}
