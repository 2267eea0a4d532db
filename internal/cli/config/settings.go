// Package config turns ccminer's command line and config file into settings. One table of options serves both, the
// help, and the flags of adit's own commands.
package config

import (
	"net/netip"
	"time"

	"adit/internal/device/cpu"
	"adit/internal/pool"
	"adit/internal/rig/hardware"
	"adit/internal/ui/api"
)

// An Action is what a command line asks for.
type Action int

// The actions. All but Mine end at once.
const (
	Mine Action = iota
	ShowHelp
	ShowVersion
	ListGPUs
	HashZeros
)

// Settings are all that the options say.
type Settings struct {
	Action     Action
	Algorithm  string // as given; it may be "all"
	Scratchpad string // a file or a URL
	Benchmark  bool
	TimeLimit  time.Duration // of the whole run
	Pools      []pool.Config // an Algorithm that is nil stands for the one above
	Connection pool.Options

	Devices    Devices
	Cards      hardware.Limits
	StopOnLoss bool
	Log        Log
	API        API
	HTTP       HTTP
	Process    Process

	// Notes are for the log: conflicts, obsolete options and likely mistakes. None holds a password.
	Notes []string

	common  pool.Config // what a pool has unless it says otherwise
	allTLS  bool        // a config asks for TLS to every pool
	apiText apiText
}

// Devices choose devices and their settings. The lists go by position in Names.
type Devices struct {
	Names       []string // empty for the default
	GPULimit    int
	CPUThreads  int // 0 follows the number of processors
	CPUPath     cpu.Path
	SharedBytes int       // a cap on a GPU's shared memory; 0 is none
	Intensities []float64 // the last repeats

	// One with no Setting leaves its card alone.
	CoreClocks, MemoryClocks, PowerLimits []hardware.Change
}

// Log says what is logged, and where.
type Log struct {
	Quiet, Debug   bool
	HideDifficulty bool
	RateInterval   time.Duration
	RateWindow     time.Duration

	NoColor, NoDashboard bool
	JSON                 bool
	File                 string
	SyslogTag            string // empty for no syslog
}

// API is the TCP API.
type API struct {
	Address netip.AddrPort // off if its port is 0
	Access  api.Access
}

// HTTP is the port of the status page and the metrics.
type HTTP struct {
	Address netip.AddrPort // off if its port is 0
	Token   string
	Origin  string // of the web pages that may read, here and through the TCP API's WebSocket
}

// Process is how the operating system runs adit.
type Process struct {
	Background bool
	Priority   int    // 0 changes nothing
	Affinity   uint64 // 0 changes nothing
}

// Default returns the settings of an empty command line.
func Default() *Settings {
	return &Settings{
		Connection: pool.DefaultOptions(1),
		Devices:    Devices{CPUPath: cpu.Fastest},
		API:        API{Address: api.DefaultAddress},
	}
}

// Changes lists what is to be set on the device at this position of Names.
func (d Devices) Changes(position int) (changes []hardware.Change) {
	for _, list := range [][]hardware.Change{d.PowerLimits, d.MemoryClocks, d.CoreClocks} {
		if position < len(list) && list[position].Setting != "" {
			changes = append(changes, list[position])
		}
	}
	return changes
}
