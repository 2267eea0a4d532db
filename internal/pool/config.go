package pool

import (
	"time"

	"adit/internal/algo"
	"adit/internal/pool/client"
	"adit/internal/pool/stratum"
)

// A Plan is all that a Manager is made of.
type Plan struct {
	Pools    []Config // in order of preference
	Options  Options
	Dialects stratum.Dialects
	// Number gives a pool's number among all of the rig's, by its index here. SetURL goes on past the end of Pools. If
	// it is nil, the two are the same.
	Number func(index int) int
}

func (p Plan) number(index int) int {
	if p.Number == nil {
		return index
	}
	return p.Number(index)
}

// Config is one pool or node. A zero limit is no limit.
type Config struct {
	URL       string // as SplitURL returns it, without a login
	User      string
	Password  string
	Name      string          // for the log and the API; host:port if empty
	Algorithm *algo.Algorithm // required
	Disabled  bool

	ScanTime time.Duration // between polls of a node; 0 is the protocol's default

	// At either of these mining moves to the next pool. If there is no other, Manager.Finished is closed.
	TimeLimit   time.Duration // from the pool's first job
	SharesLimit int           // accepted and refused

	// Above either of these mining pauses, or moves on if the next pool's limit differs and no resume value is set.
	MaxDifficulty float64 // of the network
	MaxRate       float64 // of the network, in hashes a second; only nodes tell it
}

// Options hold for every pool. Start from DefaultOptions.
type Options struct {
	client.Options

	Retries    int           // after a failure, in a row, before the next pool; negative is for ever on an only pool, else 1
	RetryPause time.Duration // before each retry

	Proxy    string // [socks4|socks4a|socks5|socks5h|http://][USER:PASS@]HOST:PORT; empty is none
	CertFile string // PEM certificates to trust in place of the system's

	DifficultyScale float64 // multiplies a pool's difficulty: -m, or 1 over -f
	FixedFactor     bool    // never learn a pool's difficulty factor: -m or -f was given

	// Mining that MaxDifficulty or MaxRate has paused goes on at or under these; 0 is the limit itself.
	ResumeDifficulty float64
	ResumeRate       float64
}

// DefaultOptions are ccminer's, which give up on a pool sooner if there are others.
func DefaultOptions(pools int) Options {
	o := Options{Retries: -1, RetryPause: 30 * time.Second, Options: client.Options{Timeout: 300 * time.Second}, DifficultyScale: 1}
	if pools > 1 {
		o.Retries, o.RetryPause, o.Timeout = 1, 5*time.Second, 60*time.Second
	}
	return o
}
