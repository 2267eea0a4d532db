// Package status is what the APIs, the status page and the dashboard show of a rig. It holds no password.
package status

import (
	"time"

	"adit/internal/device/nvidia/nvml"
	"adit/internal/pool"
	"adit/internal/rig/miner"
)

// A Source is a running rig. Its methods answer at once, even before the rig is ready or while a device hangs.
type Source interface {
	Snapshot() Snapshot
	// History returns a sample for each second of the last quarter of an hour, oldest first.
	History() []Sample
}

// A Snapshot is the rig at one time. Rates are in its Unit a second, and counts of hashes in that unit.
type Snapshot struct {
	Version       string    `json:"version"`
	Time          time.Time `json:"time"`
	Launched      time.Time `json:"launched"` // tells one run from the next
	UptimeSeconds float64   `json:"uptime_seconds"`
	Algorithm     string    `json:"algorithm"`
	Unit          string    `json:"unit"` // "H", or "Sol" for solutions
	Driver        string    `json:"driver,omitempty"`

	Condition Condition `json:"condition"`

	Rate        float64 `json:"rate"`         // recent
	MeanRate    float64 `json:"mean_rate"`    // since hashing of this algorithm began
	ImpliedRate float64 `json:"implied_rate"` // by the accepted shares, over the same time
	Shares      Shares  `json:"shares"`
	Solved      int     `json:"solved"`

	Devices     []Device `json:"devices"`
	Pools       []Pool   `json:"pools"` // never empty
	CurrentPool int      `json:"current_pool"`
}

// Shares counts each result of the devices once, by what became of it.
type Shares struct {
	Accepted   int `json:"accepted"`
	Rejected   int `json:"rejected"`   // refused as wrong
	Late       int `json:"late"`       // refused because the job had ended
	Withheld   int `json:"withheld"`   // not sent, because the job had ended
	Unanswered int `json:"unanswered"` // sent, with no verdict
	Trial      int `json:"trial"`      // refused, after being sent to learn the pool's difficulty factor
	Invalid    int `json:"invalid"`    // did not validate on the CPU
}

// CountShares joins the outcomes and the invalid results.
func CountShares(s miner.Shares, invalid int) Shares {
	return Shares{s[miner.Accepted], s[miner.Rejected], s[miner.Late], s[miner.Withheld], s[miner.Unanswered], s[miner.Trial], invalid}
}

// Refused is how many shares the pool has turned down, for whatever reason.
func (s Shares) Refused() int { return s.Rejected + s.Late }

// Stale is how many shares came too late, whether they were sent or not.
func (s Shares) Stale() int { return s.Late + s.Withheld }

// Found is how many good shares there were.
func (s Shares) Found() int { return s.Accepted + s.Refused() + s.Withheld + s.Unanswered }

// A Device is a GPU, or the CPU with all of its threads.
type Device struct {
	ID    string `json:"id"`    // as -d names it
	Label string `json:"label"` // as the log does
	Name  string `json:"name"`

	State       miner.State `json:"state"`
	PauseReason string      `json:"pause_reason,omitempty"`
	Faults      int         `json:"faults"`
	LastFault   string      `json:"last_fault,omitempty"`

	Rate           float64 `json:"rate"`
	Hashes         uint64  `json:"hashes"`
	HashesPerJoule float64 `json:"hashes_per_joule,omitempty"`
	RangeSize      uint32  `json:"nonces_per_launch"`
	Shares         Shares  `json:"shares"`

	Sensors nvml.Reading `json:"sensors"`
	Card    *Card        `json:"card,omitempty"` // nil for the CPU
}

// A Card is what does not change about a GPU.
type Card struct {
	Number         int    `json:"-"` // CUDA's
	PCIAddress     string `json:"pci_address"`
	SM             int    `json:"sm"`
	MemoryBytes    uint64 `json:"memory_bytes"`
	ClockMHz       int    `json:"nominal_core_mhz"`
	MemoryClockMHz int    `json:"nominal_memory_mhz"`
	*nvml.Identity        // nil until NVML has found the card
}

// A Pool is a pool or a node.
type Pool struct {
	Name      string `json:"name"`
	URL       string `json:"url"`
	User      string `json:"user"`
	Algorithm string `json:"algorithm"`

	State          pool.State `json:"state"`
	PauseReason    string     `json:"pause_reason,omitempty"`
	LastError      string     `json:"last_error,omitempty"`
	Disconnects    int        `json:"disconnects"`
	LatencySeconds float64    `json:"latency_seconds"`
	MiningSeconds  float64    `json:"mining_seconds"`
	PausedSeconds  float64    `json:"paused_seconds"`

	Job               string  `json:"job"`
	Height            uint32  `json:"height"`
	Difficulty        float64 `json:"difficulty"`
	NetworkDifficulty float64 `json:"network_difficulty"`
	NetworkRate       float64 `json:"network_rate"`
	Extranonce2Size   int     `json:"-"`
	Extranonce2       string  `json:"-"`

	Shares    Shares    `json:"shares"`
	Solved    int       `json:"solved"`
	BestShare float64   `json:"best_share"`
	LastShare time.Time `json:"last_share,omitzero"`
}

// Pool is the current one.
func (s Snapshot) Pool() Pool { return s.Pools[s.CurrentPool] }
