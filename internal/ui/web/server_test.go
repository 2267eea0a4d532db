package web

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"adit/internal/rig/status"
	"adit/internal/rig/status/statustest"
)

var loopback = netip.MustParseAddrPort("127.0.0.1:1")

func request(s *Server, method, url, token string) *httptest.ResponseRecorder {
	if strings.HasPrefix(url, "/") {
		url = "http://localhost" + url
	}
	w, r := httptest.NewRecorder(), httptest.NewRequest(method, url, nil)
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	s.Handler().ServeHTTP(w, r)
	return w
}

func checkHas(t *testing.T, text string, want ...string) {
	t.Helper()
	for _, each := range want {
		if !strings.Contains(text, each) {
			t.Errorf("missing %s", each)
		}
	}
	if t.Failed() {
		t.Log(text)
	}
}

func TestStatusIsJSON(t *testing.T) {
	s := &Server{Rig: statustest.New()}
	body := request(s, "GET", "/status", "").Body
	checkHas(t, body.String(), `"rate":62600000`, `"implied_rate":60000000`, `"sensors":{"celsius":64,"milliwatts":200000,`, `"sensors":{}`,
		`"pci_address":"0000:2B:00.0"`, `"hashes_per_joule":250000`, `"state":"down","last_error":"connection refused"`, `"current_pool":1`)
	var samples []status.Sample
	if err := json.Unmarshal(request(s, "GET", "/history", "").Body.Bytes(), &samples); err != nil || len(samples) != 60 || !json.Valid(body.Bytes()) {
		t.Errorf("%d samples, error %v", len(samples), err)
	}
}

func TestMetricsAreInBaseUnitsAndPassPrometheussLinter(t *testing.T) {
	rig := statustest.New()
	rig.Now.Pools[0].Name = `a"} 1\`
	text := request(&Server{Rig: rig}, "GET", "/metrics", "").Body.String()
	checkHas(t, text, "adit_hashes_per_second 6.26e+07\n", "adit_healthy 1\n", `adit_device_power_watts{device="1"} 200`+"\n",
		`adit_device_core_clock_hertz{device="1"} 1.8e+09`, `adit_device_fan_ratio{device="1"} 0.55`, `adit_device_state{device="cpu",state="hashing"} 1`,
		`adit_pool_shares_total{outcome="late",pool="1"} 2`, `adit_pool_up{pool="0"} 0`, `name="a\"} 1\\"`, "go_goroutines ",
		`adit_state{state="earning"} 1`, `adit_state{state="not earning"} 0`, `adit_pool_state{pool="0",state="down"} 1`,
		`adit_pool_shares_total{outcome="trial",pool="1"} 0`)
	if strings.Contains(text, `adit_device_temperature_celsius{device="0"}`) {
		t.Error("a missing sensor has a value")
	}
	if problems, err := promlint.New(strings.NewReader(text)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("%v, error %v", problems, err)
	}
}

func TestHealth(t *testing.T) {
	for want, change := range map[string]func(*status.Snapshot){
		"ok\n": func(s *status.Snapshot) {
			s.Pools[1].State, s.Devices[0].State = status.PoolPaused, status.DevicePaused
		},
		"not earning: main.example:3333 is down (connection refused)\n": func(s *status.Snapshot) { s.CurrentPool = 0 },
		"degraded: GPU #0 is dropped\n":                                 func(s *status.Snapshot) { s.Devices[1].State = status.DeviceDropped },
		"starting: the devices are not found yet\n":                     func(s *status.Snapshot) { s.Devices = nil },
	} {
		rig := statustest.New()
		change(&rig.Now)
		if w := request(&Server{Rig: rig}, "GET", "/healthz", ""); w.Body.String() != want || (w.Code == http.StatusOK) != (want == "ok\n") {
			t.Errorf("%d %q, want %q", w.Code, w.Body, want)
		}
	}
}

func TestThePortOnlyReadsAndOnlyForThoseAllowed(t *testing.T) {
	open, locked := &Server{Address: loopback, Rig: statustest.New()}, &Server{Address: loopback, Rig: statustest.New(), Token: "t0ken"}
	for _, c := range []struct {
		server             *Server
		method, url, token string
		want               int
	}{
		{open, "GET", "http://[::1]:1/status", "", 200}, {open, "POST", "/status", "", 405}, {open, "GET", "/quit", "", 404},
		{open, "GET", "http://rebound.example/status", "", 403}, {locked, "GET", "http://rig.example/status", "t0ken", 200},
		{locked, "GET", "/status", "", 401}, {locked, "GET", "/history", "t0ke", 401}, {locked, "GET", "/metrics", "", 401},
		{locked, "GET", "/healthz", "", 200}, {locked, "GET", "/", "", 200},
	} {
		if w := request(c.server, c.method, c.url, c.token); w.Code != c.want || w.Header().Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s %s with token %q: %d %v", c.method, c.url, c.token, w.Code, w.Header())
		}
	}
	locked.Origin = "https://mine.example"
	if w := request(locked, "OPTIONS", "/status", ""); w.Code != 204 || w.Header().Get("Access-Control-Allow-Origin") != locked.Origin {
		t.Errorf("a preflight: %d %v", w.Code, w.Header())
	}
}

func TestMetricsAndHealthAgreeOnAPoolThatCannotPay(t *testing.T) {
	for _, state := range []status.PoolState{status.PoolDown, status.PoolLoginRefused, status.PoolUnpaid} {
		rig := statustest.New()
		rig.Now.Pools[1].State = state
		s := &Server{Rig: rig}
		checkHas(t, request(s, "GET", "/metrics", "").Body.String(), "adit_healthy 0\n", `adit_state{state="not earning"} 1`,
			`adit_pool_up{pool="1"} 0`, `adit_pool_state{pool="1",state="`+string(state)+`"} 1`)
		if w := request(s, "GET", "/healthz", ""); w.Code != http.StatusServiceUnavailable {
			t.Errorf("%s: %d", state, w.Code)
		}
	}
}

func TestTheMetricsOfAMixedRigNameTheirAlgorithm(t *testing.T) {
	text := request(&Server{Rig: statustest.NewMixed()}, "GET", "/metrics", "").Body.String()
	checkHas(t, text, `adit_hashes_per_second{algorithm="x11"} 6.1e+07`, `adit_hashes_per_second{algorithm="equihash"} 12.5`,
		`adit_device_hashes_per_second{algorithm="equihash",device="cpu"} 12.5`, `adit_group_state{algorithm="x11",group="1,0",state="earning"} 1`,
		`adit_pool_current{pool="1"} 1`, `adit_pool_current{pool="2"} 1`, `adit_pool_expected_block_seconds{pool="2"} 200000`,
		"adit_energy_joules_total 4.5e+06\n", "adit_power_cost_total 0.375\n")
	if problems, err := promlint.New(strings.NewReader(text)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("%v, error %v", problems, err)
	}
}
