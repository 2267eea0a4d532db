package vector

import (
	"slices"
	"time"

	"adit/internal/compiler/execmem"
	"adit/internal/compiler/ir"
)

// A program is a kernel's executable code.
type program struct {
	descriptor
	mappings    []*execmem.Code
	entryPoints []EntryPoint
}

// Load maps the code that the kernel was encoded to. It fails if memory cannot be allocated or made executable.
func (k *Kernel) Load(code []byte) (Program, error) {
	p := &program{descriptor: k.descriptor}
	for _, f := range k.Functions {
		p.entryPoints = append(p.entryPoints, f.EntryPoint)
	}
	if err := p.mapCode(code); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// mapCode maps the code twice, and runs each function from the copy that timed faster. On Zen 5, a loop that spans
// several pages runs at under half speed in about one mapping of a hundred. The same addresses with other physical
// pages are fast again, and a huge page was no cure in a virtual machine. No result depends on the choice.
func (p *program) mapCode(code []byte) error {
	for range 2 {
		mapping, err := execmem.New(code)
		if err != nil {
			return err
		}
		p.mappings = append(p.mappings, mapping)
	}
	var scratch Scratch
	defer scratch.Close()
	created, err := p.NewRunner(&scratch)
	if err != nil {
		return err
	}
	r := created.(*runner)
	// The trial sets a job and runs the functions in order, so that every cell index is in bounds.
	dataset, err := ir.NewDataset(make([]byte, ir.EntryBytes))
	if err != nil {
		return err
	}
	r.SetJob(nil, dataset)
	const tries = 4
	args := r.args(make([]Row, p.inputs), make([]Row, p.outputs), 0, Lanes)
	times := make([][2][tries]time.Duration, len(p.entryPoints))
	for try := range tries {
		for m, mapping := range p.mappings {
			for i, trial := range p.entryPoints {
				p.entryPoints[i].mapping = mapping
				trial.mapping, trial.Trips = mapping, min(trial.Trips, trial.TripsPerCall) // a whole outer loop may take seconds
				start := time.Now()
				r.call(&trial, &args)
				times[i][m][try] = time.Since(start)
			}
		}
	}
	for i, t := range times {
		if 4*slices.Min(t[0][:]) <= 5*slices.Min(t[1][:]) {
			p.entryPoints[i].mapping = p.mappings[0]
		}
	}
	return nil
}

func (p *program) Close() {
	for _, mapping := range p.mappings {
		mapping.Close()
	}
}
