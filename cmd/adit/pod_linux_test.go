package main

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"adit/internal/testenv"

	"go.yaml.in/yaml/v3"
)

// container is the part of the DaemonSet that a process without a cluster can follow.
type container struct {
	Args []string
	Env  []struct {
		Name string
		From struct {
			Secret struct{ Key string } `yaml:"secretKeyRef"`
			Field  struct {
				Path string `yaml:"fieldPath"`
			} `yaml:"fieldRef"`
		} `yaml:"valueFrom"`
	}
	Ports []struct {
		Name   string
		Number int `yaml:"containerPort"`
	}
	Mounts []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
	Readiness probe `yaml:"readinessProbe"`
	Liveness  probe `yaml:"livenessProbe"`
}

type probe struct {
	Get struct{ Path, Port string } `yaml:"httpGet"`
}

// readDeployed reads a file of deploy/. JSON is YAML too.
func readDeployed[T any](t *testing.T, name string) (content T) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../deploy", name))
	if err := cmp.Or(err, yaml.Unmarshal(data, &content)); err != nil {
		t.Fatal(err)
	}
	return content
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited a minute in vain until %s", what)
		}
	}
}

// A pod is adit, started as a kubelet would start it. It has an address of its own on loopback.
type pod struct {
	container
	ip  string
	cmd *exec.Cmd
	log strings.Builder
}

func startPod(t *testing.T, node, poolPort string) *pod {
	manifest := readDeployed[struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []container }
			}
		}
	}](t, "kubernetes/daemonset.yaml")
	p := &pod{container: manifest.Spec.Template.Spec.Containers[0], ip: fmt.Sprintf("127.%d.%d.%d", 1+rand.N(254), rand.N(256), 1+rand.N(254))}

	secret := t.TempDir()
	writeFile(t, filepath.Join(secret, "adit.conf"),
		`{"algo": "sha256d", "url": "stratum+tcp://127.0.0.1:`+poolPort+`", "pass": "x", "devices": "cpu", "cpu-threads": 1}`)
	sources := map[string]string{"wallet": payoutAddress, "spec.nodeName": node, "status.podIP": p.ip}
	var swaps []string
	for _, variable := range p.Env {
		swaps = append(swaps, "$("+variable.Name+")", sources[cmp.Or(variable.From.Secret.Key, variable.From.Field.Path)])
	}
	for _, mount := range p.Mounts {
		if mount.Name == "config" {
			swaps = append(swaps, mount.Path, secret)
		}
	}
	p.cmd = command(t, "adit")
	for _, arg := range p.Args {
		p.cmd.Args = append(p.cmd.Args, strings.NewReplacer(swaps...).Replace(arg))
	}
	p.cmd.Stdout = &p.log
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.cmd.Wait() }) // the end of the test has killed it
	return p
}

func (p *pod) address(portName string) string {
	for _, port := range p.Ports {
		if port.Name == portName {
			return fmt.Sprintf("%s:%d", p.ip, port.Number)
		}
	}
	return ""
}

func (p *pod) passes(check probe) bool {
	_, ok := get("http://" + p.address(check.Get.Port) + check.Get.Path)
	return ok
}

func get(url string) (body []byte, ok bool) {
	response, err := http.Get(url)
	if err != nil {
		return nil, false
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return body, err == nil && response.StatusCode == http.StatusOK
}

func TestAPodWithoutItsPoolIsAliveButNotReady(t *testing.T) {
	p := startPod(t, "node1", testenv.FreePort(t))
	eventually(t, "it is alive", func() bool { return p.passes(p.Liveness) })
	var status []byte
	eventually(t, "its pool is down", func() bool {
		status, _ = get("http://" + p.address("http") + "/status")
		return strings.Contains(string(status), "refused")
	})
	if !p.passes(p.Liveness) || p.passes(p.Readiness) || !strings.Contains(string(status), `"user":"`+payoutAddress+`.node1"`) {
		t.Errorf("alive: %t, ready: %t, status: %s", p.passes(p.Liveness), p.passes(p.Readiness), status)
	}
}
