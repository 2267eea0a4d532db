//go:build linux && amd64

// Package packaging_test makes a release as a maintainer does, and installs each package as a user does.
package packaging_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"adit/internal/testenv"
)

// run returns what a program prints, and fails the test if the program does.
func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	var complaints strings.Builder
	cmd.Dir, cmd.Stderr = dir, &complaints
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s%s", program, args, err, output, &complaints)
	}
	return strings.TrimSpace(string(output))
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	settings := []string{"-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgSign=false", "-c", "tag.gpgSign=false"}
	return run(t, dir, testenv.Program(t, "git"), append(settings, args...)...)
}

// publishSource commits the working tree, with its uncommitted changes, to a new repository, and returns that one's URL.
func publishSource(t *testing.T) string {
	repository := t.TempDir()
	git(t, repository, "init")
	git(t, "..", "--git-dir", filepath.Join(repository, ".git"), "--work-tree", ".", "add", "--all")
	git(t, repository, "commit", "--no-verify", "--message", "Source")
	for name := range strings.SplitSeq(git(t, repository, "ls-files"), "\n") {
		_, _ = os.Stat(filepath.Join("..", name)) // go test's cache knows only of the files that this process touches
	}
	return "file://" + repository
}

func TestRelease(t *testing.T) {
	testenv.Program(t, "goreleaser")
	source, clone := publishSource(t), t.TempDir()
	git(t, clone, "clone", source, ".")
	git(t, clone, "remote", "remove", "origin")
	run(t, clone, "env", "ADIT_NO_INTEL_MAC=1", "packaging/release")
	dist, version := filepath.Join(clone, "dist"), "0.0.0+1.g"+git(t, clone, "rev-parse", "--short", "HEAD")
	if changes := git(t, clone, "status", "--porcelain"); changes != "" {
		t.Errorf("the release leaves files that git does not ignore:\n%s", changes)
	}

	variables := []string{"SOURCE=" + source, "VERSION=" + version, "DIST=" + dist}
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		variables = append(variables, name+"="+run(t, ".", "go", "env", name))
	}
	for script, programs := range map[string][]string{
		"archives":   {"unzip", "qemu-aarch64"},
		"completion": {"dpkg-deb", "zsh", "fish", "pwsh"},
		"deb":        {"dpkg"},
		"service":    {"dpkg-deb", "systemd-analyze"},
		"source":     nil,
	} {
		t.Run(script, func(t *testing.T) {
			for _, program := range programs {
				testenv.Program(t, program)
			}
			testscript.Run(t, testscript.Params{
				Files: []string{"testdata/" + script + ".txtar"}, RequireExplicitExec: true,
				Setup: func(env *testscript.Env) error {
					env.Vars = append(env.Vars, variables...)
					return nil
				},
			})
		})
	}
	t.Run("hiveos", func(t *testing.T) {
		testHiveOS(t, filepath.Join(dist, "adit-"+strings.ReplaceAll(version, "+", "_")+".tar.gz"), version)
	})
}

func TestTheVersionFollowsTheTag(t *testing.T) {
	clone := t.TempDir()
	git(t, clone, "clone", publishSource(t), ".")
	check := func(want string) {
		t.Helper()
		want = strings.Replace(want, "HASH", git(t, clone, "rev-parse", "--short", "HEAD"), 1)
		if got := run(t, clone, "packaging/version"); got != want {
			t.Errorf("got version %s, want %s", got, want)
		}
	}
	git(t, clone, "tag", "v1.2.3")
	check("1.2.3")
	git(t, clone, "rm", "README.md")
	check("1.2.3+0.gHASH.dirty")
	git(t, clone, "commit", "--no-verify", "--message", "Change")
	check("1.2.3+1.gHASH")
	git(t, clone, "tag", "v1.3.0-rc1")
	check("1.3.0-rc1")
}
