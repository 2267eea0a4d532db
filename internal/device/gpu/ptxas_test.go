package gpu_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"testing"

	"adit/internal/cuda/cudatest"
	"adit/internal/testenv"
)

// mostSpilled is in bytes. A few spills outside the loops cost nothing that can be measured, but a kernel with too
// many threads for its values spills thousands and runs at half speed.
const mostSpilled = 640

var (
	spills    = regexp.MustCompile(`(\d+) bytes spill stores`)
	assembled sync.Map // algorithms share many kernels
)

// assemble has NVIDIA's assembler compile each module that the card has loaded, for that card.
func assemble(t *testing.T, card *cudatest.Card) {
	ptxas := testenv.Program(t, "ptxas")
	source, arch := filepath.Join(t.TempDir(), "kernel.ptx"), fmt.Sprintf("-arch=sm_%d", card.SM)
	for _, text := range card.Loaded() {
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
