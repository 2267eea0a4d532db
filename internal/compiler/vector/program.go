package vector

import "adit/internal/compiler/execmem"

// A program is a kernel's executable code.
type program struct {
	descriptor
	code        *execmem.Code
	entryPoints []EntryPoint
}

// Load maps the code that the kernel was encoded to. It fails if memory cannot be allocated or made executable.
func (k *Kernel) Load(code []byte) (Program, error) {
	p := &program{descriptor: k.descriptor}
	for _, f := range k.Functions {
		p.entryPoints = append(p.entryPoints, f.EntryPoint)
	}
	var err error
	p.code, err = execmem.New(code)
	return p, err
}

func (p *program) Close() { p.code.Close() }
