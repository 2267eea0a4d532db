package pool

import (
	"sync/atomic"
	"time"

	"adit/internal/algo"
	"adit/internal/algo/wildkeccak"
	"adit/internal/report"
)

// Config is one pool or node. A zero limit is no limit.
type Config struct {
	URL       string // as SplitURL returns it, without a login
	User      string
	Password  string
	Name      string          // for the log and the API; host:port if empty
	Algorithm *algo.Algorithm // required
	Disabled  bool

	ScanTime time.Duration // between polls of a node; 0 is 10 s

	// At either of these mining moves to the next pool. If there is no other, Manager.Finished is closed.
	TimeLimit   time.Duration // from the pool's first job
	SharesLimit int           // accepted and refused

	// Above either of these mining pauses, or moves on if the next pool's limit differs and no resume value is set.
	MaxDifficulty float64 // of the network
	MaxRate       float64 // of the network, in hashes a second; only nodes tell it
}

// Options hold for every pool. Start from DefaultOptions.
type Options struct {
	Retries    int           // after a failure, in a row, before the next pool; negative is for ever on an only pool, else 1
	RetryPause time.Duration // before each retry
	Timeout    time.Duration // for connecting, for the first job, and the longest silence after it

	Proxy     string // [socks4|socks4a|socks5|socks5h|http://][USER:PASS@]HOST:PORT; empty is none
	CertFile  string // PEM certificates to trust in place of the system's
	UserAgent string // "name/version"

	DifficultyScale float64 // multiplies a pool's difficulty: -m, or 1 over -f
	FixedFactor     bool    // never learn a pool's difficulty factor: -m or -f was given
	SubmitStale     bool    // send shares even after a clean job has replaced theirs
	Vote            int     // for Heavycoin's block reward, in 16 bits; 0 is none
	NoExtranonce    bool    // do not send mining.extranonce.subscribe
	AllowRedirect   bool    // follow client.reconnect to other hosts too

	// Scratchpad is for wildkeccak, and must be filled before Run. The pools share it and keep it up to date.
	Scratchpad *atomic.Pointer[wildkeccak.Pad]

	CoinbaseAddress string // what solo blocks pay; without it a node is asked for getwork, which pays its wallet
	NoLongPoll      bool
	NoGBT           bool // never call getblocktemplate
	NoGetwork       bool // never call getwork

	// Mining that MaxDifficulty or MaxRate has paused goes on at or under these; 0 is the limit itself.
	ResumeDifficulty float64
	ResumeRate       float64

	ProtocolDump bool // log every message, with the password masked
	Log          report.Log
}

// DefaultOptions are ccminer's, which give up on a pool sooner if there are others.
func DefaultOptions(pools int) Options {
	o := Options{Retries: -1, RetryPause: 30 * time.Second, Timeout: 300 * time.Second, DifficultyScale: 1}
	if pools > 1 {
		o.Retries, o.RetryPause, o.Timeout = 1, 5*time.Second, 60*time.Second
	}
	return o
}
