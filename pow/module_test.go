package pow_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"adit/internal/testenv"
)

// The program, the commands and the output are those of the page.
func TestAnotherModuleUsesPowAsTheDocsSay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the page's commands are for a Unix shell")
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	page, err := os.ReadFile("../docs/go-api.md")
	check(err)
	blocks := map[string]string{}
	for _, match := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks[match[1]] = match[2]
	}
	clone, err := filepath.Abs("..")
	check(err)
	parent := t.TempDir()
	module := filepath.Join(parent, "verifier")
	check(os.Symlink(clone, filepath.Join(parent, "adit")))
	check(os.Mkdir(module, 0o700))
	check(os.WriteFile(filepath.Join(module, "main.go"), []byte(blocks["go"]), 0o600))

	// Building this test has put all that pow needs in the module cache. -trimpath lets the build cache serve the
	// next run, whose temporary folder has another name.
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "sh"), "-ec", blocks["sh"])
	cmd.Dir, cmd.Stderr = module, t.Output()
	cmd.Env = append(os.Environ(), "GOPROXY=off", "GOSUMDB=off", "GOWORK=off", "GOFLAGS=-trimpath")
	output, err := cmd.Output()
	check(err)
	if want := blocks["text"]; string(output) != want || !strings.HasSuffix(want, " true\n") {
		t.Errorf("got %q, want %q", output, want)
	}
}
