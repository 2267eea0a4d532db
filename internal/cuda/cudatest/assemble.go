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

var (
	spills    = regexp.MustCompile(`(\d+) bytes spill stores`)
	assembled sync.Map // tests share many kernels
)

// Assemble has NVIDIA's assembler compile each module that the card has loaded, for that card. The test fails if a
// kernel spills more than so many bytes.
func (c *Card) Assemble(t *testing.T, mostSpilled int) {
	ptxas := testenv.Program(t, "ptxas")
	source, arch := filepath.Join(t.TempDir(), "kernel.ptx"), fmt.Sprintf("-arch=sm_%d", c.SM)
	for _, text := range c.Loaded() {
		if _, done := assembled.LoadOrStore(arch+text, true); done {
			continue
		}
		if err := os.WriteFile(source, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		report, err := exec.CommandContext(t.Context(), ptxas, "-v", arch, source, "-o", source+".cubin").CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", arch, err, report)
		}
		if spilled, _ := strconv.Atoi(string(spills.FindSubmatch(report)[1])); spilled > mostSpilled {
			t.Errorf("%s: a kernel spills %d bytes", arch, spilled)
		}
	}
}
