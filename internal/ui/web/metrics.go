package web

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"adit/internal/rig/status"
)

func metricsHandler(rig status.Source) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{rig}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// collector makes all of a scrape's metrics from one snapshot.
type collector struct{ rig status.Source }

// Describe sends nothing, since which sensors there are is known only later.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	s, w := c.rig.Snapshot(), writer{out: out}
	algorithms := s.ByAlgorithm()
	// of labels a figure with its algorithm, if the rig mines several.
	of := func(g status.Group) writer {
		if len(algorithms) == 1 {
			return w
		}
		return w.with("algorithm", g.Algorithm)
	}
	for _, g := range algorithms {
		w.with("version", s.Version).with("algorithm", g.Algorithm).with("unit", g.Unit).with("driver", s.Driver).
			gauge("info", "Always 1. Where the unit is Sol, all that is named for hashes counts solutions.", 1)
		of(g).gauge("hashes_per_second", "The recent rate of all devices.", g.Rate)
		of(g).gauge("implied_hashes_per_second", "The rate that all accepted shares imply.", g.ImpliedRate)
		of(g).gauge("mean_hashes_per_second", "The measured rate over the same time.", g.MeanRate)
	}
	w.gauge("healthy", "1 if /healthz says ok.", oneIf(s.Condition.Healthy()))
	w.state("state", "1 for the rig's state. /healthz has the reason.", s.Condition.State)
	for _, g := range s.Groups {
		of(g).with("group", g.Name()).state("group_state", "1 for the state of a group of devices, if there are several.", g.Condition.State)
	}
	w.energy("", s.Energy)
	for _, d := range s.Devices {
		of(s.GroupOf(d)).with("device", d.ID).device(d)
	}
	for _, g := range s.AllGroups() {
		for _, n := range g.Pools {
			w.with("pool", strconv.Itoa(n)).pool(s.Pools[n], n == g.CurrentPool)
		}
	}
}

func (w writer) state(name, help string, present status.State) {
	for _, state := range status.States {
		w.with("state", string(state)).gauge(name, help, oneIf(present == state))
	}
}

func (w writer) energy(prefix string, e status.Energy) {
	const joulesInKWh = 3.6e6
	if e.KWh > 0 {
		w.counter(prefix+"energy_joules_total", "The energy used, where the power is known.", e.KWh*joulesInKWh)
	}
	if e.Cost > 0 {
		w.counter(prefix+"power_cost_total", "Its cost at --power-price.", e.Cost)
	}
}

func (w writer) device(d status.Device) {
	address := ""
	if d.Card != nil {
		address = d.Card.PCIAddress
	}
	w.with("name", d.Name).with("pci_address", address).gauge("device_info", "Always 1.", 1)
	for _, state := range status.DeviceStates {
		w.with("state", string(state)).gauge("device_state", "1 for the device's state.", oneIf(d.State == state))
	}
	w.gauge("device_hashes_per_second", "The device's recent rate.", d.Rate)
	w.counter("device_hashes_total", "Finished hashes, or solutions.", float64(d.Hashes))
	w.counter("device_faults_total", "Failures and hangs.", float64(d.Faults))
	w.counter("device_invalid_results_total", "Results that did not validate on the CPU.", float64(d.Shares.Invalid))
	w.shares("device_shares_total", d.Shares)
	w.energy("device_", d.Energy)

	w.sensor("device_temperature_celsius", "The chip's temperature.", d.Sensors.Celsius, 1)
	w.sensor("device_power_watts", "The power drawn.", d.Sensors.Milliwatts, 1e-3)
	w.sensor("device_power_limit_watts", "The power limit.", d.Sensors.LimitMilliwatts, 1e-3)
	w.sensor("device_fan_ratio", "The fan's speed, from 0 to 1.", d.Sensors.FanPercent, 1e-2)
	w.sensor("device_core_clock_hertz", "The core's clock.", d.Sensors.CoreMHz, 1e6)
	w.sensor("device_memory_clock_hertz", "The memory's clock.", d.Sensors.MemoryMHz, 1e6)
	if d.Sensors.Milliwatts != nil {
		w.gauge("device_hashes_per_joule", "The recent rate over the power drawn.", d.HashesPerJoule)
	}
}

func (w writer) pool(p status.Pool, current bool) {
	w.with("name", p.Name).with("algorithm", p.Algorithm).gauge("pool_info", "Always 1.", 1)
	w.gauge("pool_current", "1 for the pool in use.", oneIf(current))
	w.gauge("pool_up", "1 while the pool gives the jobs.", oneIf(p.State == status.PoolMining || p.State == status.PoolPaused))
	for _, state := range status.PoolStates {
		w.with("state", string(state)).gauge("pool_state", "1 for the pool's state.", oneIf(p.State == state))
	}
	w.gauge("pool_latency_seconds", "The wait for the latest verdict.", p.LatencySeconds)
	w.gauge("pool_difficulty", "The difficulty of a share.", p.Difficulty)
	w.gauge("pool_network_difficulty", "The difficulty of a block.", p.NetworkDifficulty)
	w.counter("pool_disconnects_total", "Working connections that were lost.", float64(p.Disconnects))
	w.counter("pool_blocks_total", "Accepted shares that were blocks.", float64(p.Solved))
	w.shares("pool_shares_total", p.Shares)
	if p.BlockSeconds > 0 {
		w.gauge("pool_expected_block_seconds", "The mean time to a block on a node, at the recent rate.", p.BlockSeconds)
	}
	if !p.LastShare.IsZero() {
		w.gauge("pool_last_share_timestamp_seconds", "When a share was last accepted.", float64(p.LastShare.Unix()))
	}
}

// A writer sends metrics with the labels that it has been given.
type writer struct {
	out           chan<- prometheus.Metric
	names, values []string
}

func (w writer) with(name, value string) writer {
	return writer{w.out, append(slices.Clip(w.names), name), append(slices.Clip(w.values), value)}
}

func (w writer) send(kind prometheus.ValueType, name, help string, value float64) {
	description := prometheus.NewDesc("adit_"+name, help, w.names, nil)
	metric, err := prometheus.NewConstMetric(description, kind, value, w.values...)
	if err != nil {
		metric = prometheus.NewInvalidMetric(description, err)
	}
	w.out <- metric
}

func (w writer) gauge(name, help string, value float64) {
	w.send(prometheus.GaugeValue, name, help, value)
}

func (w writer) counter(name, help string, value float64) {
	w.send(prometheus.CounterValue, name, help, value)
}

func (w writer) sensor(name, help string, value *int, scale float64) {
	if value != nil {
		w.gauge(name, help, float64(*value)*scale)
	}
}

func (w writer) shares(name string, s status.Shares) {
	for outcome, n := range s.ByOutcome() {
		w.with("outcome", outcome.String()).counter(name, "Shares, by what became of them.", float64(*n))
	}
}

func oneIf(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
