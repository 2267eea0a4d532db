package gpu

import (
	"testing"

	"adit/internal/compiler/ptx"
	"adit/internal/device/devicetest"
)

// BenchmarkCompile is the part of a launch that the driver cannot cache. It should leave a second launch under 1 s.
func BenchmarkCompile(b *testing.B) {
	for _, name := range []string{"gostcoin", "x11", "x16r", "hmq1725", "sonoa", "bastion", "neoscrypt"} {
		b.Run(name, func(b *testing.B) {
			a := devicetest.Chain(b, name)
			for b.Loop() {
				p := newProgram(a, ptx.Target{SM: 90, SharedBytes: 227 << 10}, tuning{})
				for _, u := range p.planner.units {
					if _, err := p.module(u, 1); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
