package cudatest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"testing"

	"adit/internal/testenv"
)

// An Assembled is what NVIDIA's assembler made of a module.
type Assembled struct{ Bytes, Registers, SpilledBytes int }

var (
	spills    = regexp.MustCompile(`(\d+) bytes spill stores`)
	registers = regexp.MustCompile(`Used (\d+) registers`)
	assembled sync.Map // tests share many kernels
)

// Assemble has ptxas compile a module for a compute capability.
func Assemble(t *testing.T, sm int, text string) (a Assembled) {
	ptxas, arch := testenv.Program(t, "ptxas"), fmt.Sprintf("-arch=sm_%d", sm)
	if known, ok := assembled.Load(arch + text); ok {
		return known.(Assembled)
	}
	source := filepath.Join(t.TempDir(), "kernel.ptx")
	if err := os.WriteFile(source, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	report, err := exec.CommandContext(t.Context(), ptxas, "-v", arch, source, "-o", source+".cubin").CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", arch, err, report)
	}
	a.SpilledBytes, _ = strconv.Atoi(string(spills.FindSubmatch(report)[1])) // the pattern lets only digits through
	a.Registers, _ = strconv.Atoi(string(registers.FindSubmatch(report)[1]))
	cubin, err := os.Stat(source + ".cubin")
	if err != nil {
		t.Fatal(err)
	}
	a.Bytes = int(cubin.Size())
	assembled.Store(arch+text, a)
	return a
}

// Assemble compiles each module that the card has loaded, for that card. The test fails if a kernel spills more than
// maxSpilled bytes.
func (c *Card) Assemble(t *testing.T, maxSpilled int) {
	for _, text := range c.Loaded() {
		if spilled := Assemble(t, c.SM, text).SpilledBytes; spilled > maxSpilled {
			t.Errorf("sm_%d: a kernel spills %d bytes", c.SM, spilled)
		}
	}
}
