package status

import "time"

// A Pool is a pool or a node. Its counts are of the whole run, and the job's fields are zero until there is one.
type Pool struct {
	Number    int    `json:"-"`    // by which the snapshot sorts them
	Name      string `json:"name"` // as configured, or host:port
	URL       string `json:"url"`
	User      string `json:"user"` // empty for a node, whose login is not public
	Algorithm string `json:"algorithm"`

	State          PoolState `json:"state"`
	PauseReason    string    `json:"pause_reason,omitempty"`
	LastError      string    `json:"last_error,omitempty"` // why the last connection ended
	Disconnects    int       `json:"disconnects"`          // of working connections
	LatencySeconds float64   `json:"latency_seconds"`      // of the latest verdict
	MiningSeconds  float64   `json:"mining_seconds"`
	PausedSeconds  float64   `json:"paused_seconds"`

	Job               string  `json:"job"`
	Height            uint32  `json:"height"`
	Difficulty        float64 `json:"difficulty"` // that a share must reach
	NetworkDifficulty float64 `json:"network_difficulty"`
	NetworkRate       float64 `json:"network_rate"`                     // only nodes report it
	BlockSeconds      float64 `json:"expected_block_seconds,omitempty"` // while a node is mined, at the recent rate
	Extranonce2Size   int     `json:"-"`
	Extranonce2       string  `json:"-"` // of the latest share, in hex

	Shares    Shares    `json:"shares"`
	Solved    int       `json:"solved"`              // accepted shares that were blocks
	BestShare float64   `json:"best_share"`          // the highest difficulty of an accepted share
	LastShare time.Time `json:"last_share,omitzero"` // when one was last accepted
}

// PoolState is what is happening with a pool.
type PoolState string

// The states of a pool.
const (
	PoolStandby      PoolState = "standby" // another pool is in use
	PoolDisabled     PoolState = "disabled"
	PoolConnecting   PoolState = "connecting"
	PoolMining       PoolState = "mining"
	PoolPaused       PoolState = "paused" // by --max-diff or --max-rate
	PoolDown         PoolState = "down"   // its last connection failed
	PoolLoginRefused PoolState = "login refused"
	PoolUnpaid       PoolState = "not paying" // it sent jobs, but refused or ignored the shares
)

// PoolStates lists them all.
var PoolStates = []PoolState{PoolStandby, PoolDisabled, PoolConnecting, PoolMining, PoolPaused, PoolDown, PoolLoginRefused, PoolUnpaid}
