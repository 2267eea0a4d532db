// Package client has the settings that the Stratum client and the solo client share with the pool manager.
package client

import (
	"time"

	"adit/internal/algo"
	"adit/internal/pool/secret"
	"adit/internal/report"
)

// Config is whom a client logs in as, and what it mines.
type Config struct {
	User      string
	Password  secret.Secret
	Algorithm *algo.Algorithm
	// NonceOrigin keeps miners apart that get the same header and no prefix for their nonces of 64 bits.
	NonceOrigin uint32
	Options
}

// Options are the user's choices on how to talk to every pool and node.
type Options struct {
	Timeout   time.Duration // for connecting, for the first job, for a reply, and the longest silence
	UserAgent string        // "name/version"

	SubmitStale   bool // send shares even after a clean job has replaced theirs
	Vote          int  // for Heavycoin's block reward, in 16 bits; 0 is none
	NoExtranonce  bool // do not send mining.extranonce.subscribe
	AllowRedirect bool // follow client.reconnect to other hosts too

	CoinbaseAddress string // what solo blocks pay; without it a node is asked for getwork, which pays its wallet
	NoLongPoll      bool
	NoGBT           bool // never call getblocktemplate
	NoGetwork       bool // never call getwork

	ProtocolDump bool // log every message, with the password masked
	Log          report.Log
}
