package device_test

import (
	"testing"

	"adit/internal/compiler/ir"
	"adit/internal/device"
)

func TestLookupGap(t *testing.T) {
	card := device.ScratchBudget{Bytes: 8 << 30, Least: 128, Most: 10_000}
	for name, c := range map[string]struct {
		cells uint32
		gap   uint8
		want  int
	}{
		"room for all":                      {1 << 10, 1, 1},
		"room for a quarter":                {1 << 15, 1, 4},
		"cells that cannot be made again":   {1 << 15, 0, 1},
		"a hash that is long enough as is":  {1 << 18, 1, 1},
		"no batch fits without a wider gap": {1 << 22, 1, 8},
		"no batch fits at all":              {1 << 25, 1, 16},
	} {
		if got := card.LookupGap(ir.Memory{Cells: c.cells, Width: 8, Type: ir.TypeBlock, Gap: c.gap}); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
