package x86

import (
	"slices"
	"time"

	"adit/internal/compiler/execmem"
	"adit/internal/compiler/ir"
	batch "adit/internal/compiler/vector"
)

// On Zen 5, a loop that spans several pages runs at under half of its speed in about one mapping of a hundred. The
// same addresses with other physical pages are fast again, and a huge page was no cure in a virtual machine. So the
// code is mapped twice, and each segment runs where it proved faster. The copies are equal: no result depends on this.

// mapCode gives each entry point a mapping of the code.
func (p *Program) mapCode(code []byte) error {
	for range 2 {
		mapping, err := execmem.New(code)
		if err != nil {
			return err
		}
		p.mappings = append(p.mappings, mapping)
	}
	var scratch batch.Scratch
	defer scratch.Close()
	runner, err := p.NewRunner(&scratch)
	if err != nil {
		return err
	}
	r := runner.(*Runner)
	// The units have a job and run in their order, or they could name cells that do not exist.
	dataset, err := ir.NewDataset(make([]byte, ir.EntryBytes))
	if err != nil {
		return err
	}
	r.SetJob(nil, dataset)
	const tries = 4
	args := r.args(make([]batch.Row, p.inputs), make([]batch.Row, p.outputs), 0, batch.Lanes)
	times := make([][2][tries]time.Duration, len(p.entryPoints))
	for try := range tries {
		for m, mapping := range p.mappings {
			for i, trial := range p.entryPoints {
				p.entryPoints[i].mapping = mapping
				trial.mapping, trial.trips = mapping, min(trial.trips, trial.tripsPerCall) // a whole nest may take seconds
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

// Close frees the code. No runner may be used after it.
func (p *Program) Close() {
	for _, mapping := range p.mappings {
		mapping.Close()
	}
}
