//go:build linux

// Package deploy_test has each file judged by the program that reads it. In cmd/adit they meet a running farm.
package deploy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"adit/internal/testenv"
)

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

// find returns the first group of a pattern that matches at the start of a line.
func find(t *testing.T, pattern, text string) string {
	t.Helper()
	match := regexp.MustCompile(`(?m)^` + pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("no line matches %s", pattern)
	}
	return match[1]
}

func TestAlertRules(t *testing.T) {
	promtool := testenv.Program(t, "promtool")
	run(t, exec.Command(promtool, "check", "rules", "--lint-fatal", "prometheus/alerts.yml"))
	run(t, exec.Command(promtool, "check", "config", "prometheus/prometheus.yml"))
	run(t, exec.Command(promtool, "test", "rules", "prometheus/alerts_test.yml"))

	tests, manual := read(t, "prometheus/alerts_test.yml"), read(t, "../docs/farm.md")
	for _, alert := range regexp.MustCompile(`- alert: (\w+)`).FindAllStringSubmatch(read(t, "prometheus/alerts.yml"), -1) {
		if !strings.Contains(tests, "- alertname: "+alert[1]+"\n") || !strings.Contains(manual, "`"+alert[1]+"`") {
			t.Errorf("%s lacks a test or a line in the manual", alert[1])
		}
	}
}

// This needs no Docker, and so leaves the base images untried.
func TestTheDockerfileBuildsFromWhatItIsSent(t *testing.T) {
	dockerfile, context := read(t, "../Dockerfile"), t.TempDir()
	for line := range strings.Lines(read(t, "../.dockerignore")) {
		if name, sent := strings.CutPrefix(strings.TrimSpace(line), "!"); sent {
			run(t, exec.Command(testenv.Program(t, "cp"), "-R", filepath.Join("..", name), context))
		}
	}
	line, folder := find(t, `RUN (.*go build.*)`, dockerfile), context
	if os.Getenv("CI") != "true" {
		// Another folder or other flags would compile everything again. A list of the packages shows a missing file too.
		list := exec.Command(testenv.Program(t, "go"), "list", "-deps", "./cmd/adit")
		list.Dir = context
		run(t, list)
		line, folder = strings.NewReplacer("CGO_ENABLED=0 ", "", " -trimpath", "", " -o ", ` -o "$CONTEXT"/`).Replace(line), ".."
	}
	build := exec.Command(testenv.Program(t, "sh"), "-c", line)
	build.Dir, build.Env = folder, append(os.Environ(), "VERSION=1.2.3", "CONTEXT="+context)
	run(t, build)
	program := filepath.Join(context, find(t, `COPY --from=build /src/(\S+) /usr/local/bin/`, dockerfile))
	if got := run(t, exec.Command(program, "--version")); got != "adit v1.2.3\n" {
		t.Errorf("the program says %q", got)
	}

	if image, needed := find(t, `FROM golang:(\S+)`, dockerfile), find(t, `go (\d+\.\d+)`, read(t, "../go.mod")); image != needed {
		t.Errorf("the image has Go %s, and go.mod needs %s", image, needed)
	}
	if image, pod := find(t, `USER ([1-9]\d*)`, dockerfile), find(t, ` +runAsUser: (\d+)`, read(t, "kubernetes/daemonset.yaml")); image != pod {
		t.Errorf("the image's user is %s, and the pod's %s", image, pod)
	}
}
