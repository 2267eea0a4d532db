package testenv

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// DisassembleA64 has LLVM turn ARM64 code into text, an instruction to a line. It fails the test if a word is no
// instruction of ARMv8.0 with these extensions.
func DisassembleA64(t testing.TB, code []byte, extensions string) (lines []string) {
	t.Helper()
	var input, complaints strings.Builder
	for _, b := range code {
		fmt.Fprintf(&input, "%d\n", b)
	}
	cmd := exec.Command(Program(t, "llvm-mc"), "--disassemble", "--triple=aarch64", "--mattr="+extensions)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input.String()), &complaints
	output, err := cmd.Output()
	if err != nil || complaints.Len() > 0 {
		t.Fatalf("llvm-mc: %v\n%.500s", err, &complaints)
	}
	for line := range strings.Lines(string(output)) {
		line, _, _ = strings.Cut(line, "//")
		if line = strings.Join(strings.Fields(line), " "); line != "" && line != ".text" {
			lines = append(lines, line)
		}
	}
	return lines
}

// An A64Sample is some code, and the instructions that it is meant to be, in Arm's syntax with "; " between them.
type A64Sample struct {
	Code []byte
	Text string
}

// CompareA64 checks each sample against LLVM's disassembler.
func CompareA64(t testing.TB, samples []A64Sample) {
	t.Helper()
	var code []byte
	for _, s := range samples {
		code = append(code, s.Code...)
	}
	lines := DisassembleA64(t, code, "+aes,+sha3")
	for _, s := range samples {
		if got := strings.Join(lines[:len(s.Code)/4], "; "); got != s.Text {
			t.Errorf("%x is %s, want %s", s.Code, got, s.Text)
		}
		lines = lines[len(s.Code)/4:]
	}
}
