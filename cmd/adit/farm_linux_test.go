package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"adit/internal/rig/status/statustest"
	"adit/internal/testenv"
	"adit/internal/ui/web"
)

type prometheus struct {
	t       *testing.T
	address string
}

// startPrometheus runs the config and the rules of deploy/, only faster.
func startPrometheus(t *testing.T, targets []string) prometheus {
	p, dir := prometheus{t, testenv.FreeAddress(t)}, t.TempDir()
	config, err := os.ReadFile("../../deploy/prometheus/prometheus.yml")
	if err := cmp.Or(err, os.CopyFS(dir, os.DirFS("../../deploy/prometheus"))); err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(dir, "prometheus.yml"), strings.ReplaceAll(string(config), "15s", "1s"))
	writeFile(t, filepath.Join(dir, "rigs.yml"), "- targets: ["+strings.Join(targets, ", ")+"]")
	cmd := command(t, testenv.Program(t, "prometheus"),
		"--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address="+p.address, "--log.level=warn")
	cmd.Dir = dir
	startReading(t, cmd)
	eventually(t, "Prometheus is ready", func() bool {
		_, ok := get("http://" + p.address + "/-/ready")
		return ok
	})
	return p
}

// query returns the labels of each series that an expression gives now.
func (p prometheus) query(expression string) (series []map[string]string) {
	p.t.Helper()
	var reply struct {
		Data struct {
			Result []struct{ Metric map[string]string }
		}
	}
	body, ok := get("http://" + p.address + "/api/v1/query?query=" + url.QueryEscape(expression))
	if !ok || json.Unmarshal(body, &reply) != nil {
		p.t.Fatalf("%s gives %s", expression, body)
	}
	for _, result := range reply.Data.Result {
		series = append(series, result.Metric)
	}
	return series
}

func (p prometheus) await(count int, expression string) {
	p.t.Helper()
	eventually(p.t, fmt.Sprintf("%s gives %d series", expression, count), func() bool { return len(p.query(expression)) == count })
}

// checkLabels looks in a series for each label that a legend or a summary shows.
func (p prometheus) checkLabels(template, expression string) {
	p.t.Helper()
	series := p.query(expression)
	if len(series) == 0 {
		p.t.Errorf("%s gives nothing", expression)
		return
	}
	for _, shown := range regexp.MustCompile(`{{(?: \$labels\.)?(\w+)`).FindAllStringSubmatch(template, -1) {
		if series[0][shown[1]] == "" {
			p.t.Errorf("%s lacks the label %s", expression, shown[1])
		}
	}
}

func (p prometheus) checkDashboard() {
	type target struct {
		Expr   string
		Legend string `yaml:"legendFormat"`
	}
	dashboard := readDeployed[struct{ Panels []struct{ Targets []target } }](p.t, "grafana/dashboard.json")
	variables := strings.NewReplacer("$instance", ".*", "$__rate_interval", "1m", "$__range", "1h")
	count := 0
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			p.checkLabels(target.Legend, variables.Replace(target.Expr))
			count++
		}
	}
	if p.t.Logf("the dashboard has %d expressions", count); count == 0 {
		p.t.Fail()
	}
}

// checkRules looks for each series that a rule reads: a rule whose metric is gone gives nothing, as on a healthy farm.
func (p prometheus) checkRules() {
	type rule struct {
		Expr        string
		Annotations struct{ Summary string }
	}
	file := readDeployed[struct{ Groups []struct{ Rules []rule } }](p.t, "prometheus/alerts.yml")
	for _, rule := range file.Groups[0].Rules {
		p.query(rule.Expr)
		selectors := regexp.MustCompile(`\w+{[^}]*}|adit_\w+`).FindAllString(rule.Expr, -1)
		if len(selectors) == 0 {
			p.t.Errorf("%s reads no metric", rule.Expr)
			continue
		}
		p.checkLabels(rule.Annotations.Summary, selectors[0])
		for _, selector := range selectors[1:] {
			p.checkLabels("", selector)
		}
	}
}

func TestPrometheusWatchesAFarmOnOnePool(t *testing.T) {
	testenv.Program(t, "foundation-node")
	testenv.Program(t, "prometheus")
	settings := settingsFor(t, startLitecoind(t), "sha256d")
	_, stopPool := startFoundation(t, settings)

	// The real rigs have no GPU, so one that is made up supplies the sensors, and a second algorithm.
	withGPU := httptest.NewServer((&web.Server{Rig: statustest.NewMixed()}).Handler())
	defer withGPU.Close()
	targets := []string{withGPU.Listener.Addr().String()}
	var pods []*pod
	for _, node := range []string{"node1", "node2", "node3"} {
		p := startPod(t, node, settings.Port)
		eventually(t, node+" is ready and alive", func() bool { return p.passes(p.Readiness) && p.passes(p.Liveness) })
		pods, targets = append(pods, p), append(targets, p.address("http"))
	}

	watcher := startPrometheus(t, targets)
	watcher.await(len(targets), `count_over_time(adit_healthy[1m]) > 1`)
	watcher.await(len(pods), `delta(adit_pool_shares_total{outcome="accepted"}[1m]) > 20`)
	watcher.checkDashboard()
	watcher.checkRules()
	if alerts := watcher.query(`ALERTS{alertname!="AditNoRigs"}`); len(alerts) > 0 {
		t.Errorf("a healthy farm has alerts: %v", alerts)
	}

	accepted := 0
	for _, p := range pods {
		if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
			t.Fatal(err)
		}
		err := p.cmd.Wait()
		summary := regexp.MustCompile(`Shares: (\d+) accepted, 0 rejected, 0 invalid, \d+ stale, 0 unanswered`).FindStringSubmatch(p.log.String())
		if summary == nil {
			t.Fatalf("a rig ended with %v:\n%s", err, &p.log)
		}
		count, _ := strconv.Atoi(summary[1])
		accepted += count
	}
	// The pool counts a duplicate as invalid.
	got := stopPool()
	if t.Logf("the pool's count: %+v", got); got != (verdicts{Valid: accepted}) {
		t.Errorf("the rigs count %d accepted shares", accepted)
	}
	watcher.await(len(pods), `ALERTS{alertname="AditRigDown"}`)
}
