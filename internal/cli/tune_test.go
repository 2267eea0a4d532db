package cli

import (
	"os"
	"strings"
	"testing"

	"adit/internal/device"
	"adit/internal/device/gpu"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/device/nvidia/cuda/cudatest"
	"adit/internal/device/nvidia/nvml/nvmltest"
	"adit/internal/diskcache"
)

func TestTuneSearchesOnOneOfEqualCards(t *testing.T) {
	t.Parallel()
	disk := diskcache.Dir{Path: t.TempDir()}
	tune := func(disk diskcache.Dir, options string, code int, want ...string) {
		t.Helper()
		var output strings.Builder
		a := &app{stdout: &output, stderr: &output, disk: disk, nvml: nvmltest.Library{}.Open, gpus: func() ([]device.Device, error) {
			return gpu.Rig([]cuda.Card{cudatest.NewCard(86, 99<<10), cudatest.NewCard(86, 99<<10)}, disk), nil
		}}
		got := a.run(t.Context(), strings.Fields("tune --time-limit 1 "+options))
		for _, text := range want {
			if got != code || !strings.Contains(output.String(), text) {
				t.Errorf("%s: exit code %d, want %d and %q:\n%s", options, got, code, text, &output)
			}
		}
	}
	tune(disk, "-a blakecoin,equihash", 0, "GPU #1 shares the results of GPU #0", "blakecoin on GPU #0: [1/", "H/s; ",
		"equihash on GPU #0: not tuned: its kernels leave the compiler no choices")
	if files, err := os.ReadDir(disk.Path); err != nil || len(files) != 2 {
		t.Errorf("want the speeds and one tuning, got %v, %v", files, err)
	}
	tune(disk, "-a blakecoin --goal efficiency", 1, "the card does not tell its power")
	tune(disk, "-a blakecoin --goal profit", 1, `--goal is speed or efficiency, not "profit"`)
	tune(disk, "-a blakecoin -d cpu", 4, "only NVIDIA cards are tuned")
	tune(diskcache.Dir{}, "-a blakecoin", 1, "the results could not be kept")
}
