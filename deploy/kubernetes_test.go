//go:build linux

package deploy_test

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"adit/internal/testenv"
)

// A cluster is Kubernetes' API server on loopback, with no nodes.
type cluster struct{ url, token, dir string }

func startCluster(t *testing.T) cluster {
	etcd, server := testenv.Program(t, "etcd"), testenv.Program(t, "kube-apiserver")
	port := testenv.FreePort(t)
	c := cluster{"https://127.0.0.1:" + port, rand.Text(), t.TempDir()}
	if err := os.WriteFile(filepath.Join(c.dir, "tokens"), []byte(c.token+",test,test,system:masters"), 0o600); err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	start := func(output io.Writer, program string, args ...string) {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Stderr = c.dir, output
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test has killed it
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(&log)
		}
	})

	store := "http://127.0.0.1:" + testenv.FreePort(t)
	start(nil, etcd, "--listen-client-urls="+store, "--advertise-client-urls="+store, "--listen-peer-urls=http://127.0.0.1:0")
	start(&log, server, "--etcd-servers="+store, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+port,
		"--endpoint-reconciler-type=none", "--cert-dir=.", "--token-auth-file=tokens", "--service-account-issuer=test",
		"--service-account-key-file=apiserver.key", "--service-account-signing-key-file=apiserver.key")
	return c
}

// create returns the server's objections to an object, its warnings included.
func (c cluster) create(path, object string) (objections string) {
	certificate, _ := os.ReadFile(filepath.Join(c.dir, "apiserver.crt")) // missing until the server has started
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}

	request, err := http.NewRequest(http.MethodPost, c.url+path, strings.NewReader(object))
	if err != nil {
		return err.Error()
	}
	request.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/yaml"}}
	response, err := client.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusCreated {
		body, _ := io.ReadAll(response.Body)
		return response.Status + " " + string(body)
	}
	return strings.Join(response.Header.Values("Warning"), "\n")
}

func TestKubernetesAdmitsTheDaemonSetAsRestricted(t *testing.T) {
	c := startCluster(t)
	const namespace = "metadata: {name: farm, labels: {pod-security.kubernetes.io/warn: restricted}}"
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		if objections := c.create("/api/v1/namespaces", namespace); objections == "" {
			break
		} else if time.Now().After(deadline) {
			t.Fatal(objections)
		}
	}

	const path = "/apis/apps/v1/namespaces/farm/daemonsets?dryRun=All&fieldValidation=Strict"
	manifest := read(t, "kubernetes/daemonset.yaml")
	if objections := c.create(path, manifest); objections != "" {
		t.Error(objections)
	}
	// These show that the server looks.
	for want, spoiled := range map[string]string{
		"unknown field":       strings.Replace(manifest, "livenessProbe", "livelinessProbe", 1),
		"violate PodSecurity": strings.Replace(manifest, "runAsNonRoot: true", "runAsNonRoot: false", 1),
	} {
		if objections := c.create(path, spoiled); !strings.Contains(objections, want) {
			t.Errorf("got %q, want %q", objections, want)
		}
	}
}
