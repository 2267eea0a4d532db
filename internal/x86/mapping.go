package x86

import (
	"slices"
	"time"

	"adit/internal/x86/execmem"
)

// On Zen 5, a loop that spans several pages runs at under half of its speed in about one mapping of a hundred. The
// same addresses with other physical pages are fast again, and a huge page was no cure in a virtual machine. So the
// code is mapped twice, and each segment runs where it proved faster. The copies are equal: no result depends on this.

// mapCode gives each entry point a mapping of the code.
func (p *Program) mapCode(code []byte) error {
	for range 2 {
		mapping, err := execmem.New(code)
		if err != nil {
			p.Close()
			return err
		}
		p.mappings = append(p.mappings, mapping)
	}
	r := p.NewRunner(&Scratch{})
	args := r.args(make([]Row, p.inputs), make([]Row, p.outputs), RowLanes)
	for i := range p.entryPoints {
		entry := &p.entryPoints[i]
		var times [2][4]time.Duration
		for try := range times[0] {
			for m := range times {
				entry.mapping = p.mappings[m]
				start := time.Now()
				r.call(entry, &args)
				times[m][try] = time.Since(start)
			}
		}
		if 4*slices.Min(times[0][:]) <= 5*slices.Min(times[1][:]) {
			entry.mapping = p.mappings[0]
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
