package host

import (
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"adit/internal/device/devicetest"
	"adit/internal/device/gpu"
	"adit/internal/device/nvidia/cuda"
	"adit/internal/device/nvidia/cuda/cudatest"
	"adit/internal/diskcache"
	"adit/internal/testenv"
)

// An assemblingCard pays what a real one does to compile, with ptxas, and nothing for the emulator's parser.
type assemblingCard struct{ cuda.Card }

type assemblingContext struct{ cuda.Context }

func init() {
	drivers["assembling"] = func() ([]cuda.Card, error) {
		cards, err := cudatest.InheritedMachine().Cards()
		for i, card := range cards {
			cards[i] = assemblingCard{card}
		}
		return cards, err
	}
}

func (c assemblingCard) Open() (cuda.Context, error) {
	ctx, err := c.Card.Open()
	return assemblingContext{ctx}, err
}

func (assemblingContext) Compile(ptx string) ([]byte, error) {
	folder := must(os.MkdirTemp("", "adit"))
	defer os.RemoveAll(folder)
	if err := os.WriteFile(folder+"/in.ptx", []byte(ptx), 0o600); err != nil {
		return nil, err
	}
	if err := exec.Command("ptxas", "-arch=sm_86", folder+"/in.ptx", "-o", folder+"/out").Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(folder + "/out")
}

func (assemblingContext) Load(_ []byte, _ string, threads, sharedBytes int) (cuda.Function, error) {
	return cuda.Function{Threads: threads, SharedBytes: sharedBytes, ResidentBlocks: 1}, nil
}

// usage is the CPU time so far and the present memory of a process with its descendants. Shared pages count once.
func usage(id string) (seconds, mebibytes float64) {
	read := func(name string) string {
		text, _ := os.ReadFile("/proc/" + id + "/" + name) // the process may just have ended
		return string(text)
	}
	_, stat, _ := strings.Cut(read("stat"), ") ")
	if fields := strings.Fields(stat); len(fields) > 15 {
		for _, field := range fields[11:15] { // its own, and that of the children that it has waited for
			var ticks float64
			_, _ = fmt.Sscan(field, &ticks)
			seconds += ticks / 100
		}
	}
	_, pss, _ := strings.Cut(read("smaps_rollup"), "Pss:")
	_, _ = fmt.Sscan(pss, &mebibytes)
	mebibytes /= 1024
	threads, _ := os.ReadDir("/proc/" + id + "/task")
	for _, thread := range threads {
		for child := range strings.FieldsSeq(read("task/" + thread.Name() + "/children")) {
			s, m := usage(child)
			seconds, mebibytes = seconds+s, mebibytes+m
		}
	}
	return seconds, mebibytes
}

// BenchmarkLoadARig counts every process. Twelve cards should cost at most 1.5 times what one does.
func BenchmarkLoadARig(b *testing.B) {
	testenv.Program(b, "ptxas")
	for _, n := range []int{1, 12} {
		b.Run(fmt.Sprint("x16rv2/", n), func(b *testing.B) {
			a, m := devicetest.Chain(b, "x16rv2"), cudatest.NewMachine(b, n)
			debug.FreeOSMemory()
			before, peak := usage("self")
			for b.Loop() {
				var loading errgroup.Group
				for _, d := range gpu.Rig(must(Cards(command(b, "assembling", m))), diskcache.Dir{}) {
					loading.Go(func() error { _, err := d.Load(a); return err })
				}
				loaded := make(chan error, 1)
				go func() { loaded <- loading.Wait() }()
				for len(loaded) == 0 {
					time.Sleep(200 * time.Millisecond)
					_, now := usage("self")
					peak = max(peak, now)
				}
				if err := <-loaded; err != nil {
					b.Fatal(err)
				}
			}
			after, _ := usage("self")
			b.ReportMetric((after-before)/float64(b.N), "CPU-s/op")
			b.ReportMetric(peak, "peak-MiB")
		})
	}
}
