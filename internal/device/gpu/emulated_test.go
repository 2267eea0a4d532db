package gpu_test

import (
	"testing"

	"adit/internal/algo"
	"adit/internal/cuda/cudatest"
	"adit/internal/device"
	"adit/internal/device/gpu"
)

func TestEmulatedCardsFindTheKnownNonces(t *testing.T) {
	for _, a := range algo.All() {
		t.Run(a.Name, func(t *testing.T) {
			card := cudatest.NewCard(90, 227<<10)
			s, err := gpu.New(0, card).Load(a)
			if err != nil {
				t.Fatal(err)
			}
			if err := device.SelfTest(t.Context(), s, a, 0); err != nil {
				t.Fatal(err)
			}
			t.Log(card.Traffic())
		})
	}
}
