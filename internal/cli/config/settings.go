// Package config turns ccminer's command line and config file into settings. One table of options serves both, the
// help, and the flags of adit's own commands.
package config

import (
	"net/netip"
	"time"

	"adit/internal/pool"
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
	CheckOnly  bool          // try the settings, and mine nothing
	TimeLimit  time.Duration // of the whole run
	Pools      []Pool
	Connection pool.Options

	Devices    Devices
	Cards      Cards
	StopOnLoss bool
	PowerPrice float64 // of a kWh
	Profit     Profit
	NotifyURL  string
	Log        Log
	API        API
	HTTP       HTTP
	Process    Process

	// Notes are for the log: conflicts, obsolete options and likely mistakes. None holds a password.
	Notes []string

	checks      Checks
	given       struct{ retries, retryPause, timeout bool } // whose defaults go by the number of pools
	parameters  [3]string                                   // of the algorithm: N, r and the key
	common      Pool                                        // what a pool has unless it says otherwise
	allTLS      bool                                        // a config asks for TLS to every pool
	apiMode     string                                      // --api-mode
	apiHTTPPort int                                         // --api-http-port
}

// Checks validate the values that only another package knows, by the name of their option. They run as the option is
// read, so that an error names its place.
type Checks map[string]func(text string) error

// A Pool is a pool or a node, whose Algorithm is yet to be looked up.
type Pool struct {
	pool.Config
	AlgorithmName string   // empty for that of the Settings
	Devices       []string // empty for those that no other pool names
}

// Devices choose devices and their settings. The lists go by position in Names.
type Devices struct {
	Names       []string // empty for the default
	GPULimit    int
	CPUThreads  int       // 0 follows the number of processors
	CPUPath     string    // empty for the fastest
	SharedBytes int       // a cap on a GPU's shared memory; 0 is none
	Intensities []float64 // the last repeats

	CoreClocks, MemoryClocks, PowerLimits []Tuning
}

// A Tuning is one card's clock in MHz or its power limit in watts. The zero value leaves the card alone.
type Tuning struct {
	Value    int
	Relative bool // a clock's offset, or a percentage of the default power limit
}

// Cards are the limits for all GPUs. A temperature of 0 is not set.
type Cards struct {
	MaxCelsius, ResumeCelsius float64
	KeepChanges               bool
}

// Log says what is logged, and where.
type Log struct {
	Quiet, Debug   bool
	HideDifficulty bool
	RateInterval   time.Duration
	RateWindow     time.Duration

	NoColor, NoDashboard bool
	Format               string // "json", or else text
	File                 string
	SyslogTag            string // empty for no syslog
}

// API is the TCP API.
type API struct {
	Address       netip.AddrPort // off if its port is 0
	Allow, Groups string         // as given
	Remote        bool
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
func Default(checks Checks) *Settings {
	return &Settings{Connection: pool.DefaultOptions(1), API: API{Address: netip.AddrPortFrom(loopback, DefaultAPIPort)}, checks: checks}
}
