// Package dialect has the forms of Stratum that pools speak. Each is a stratum.Dialect, with its own kind of job.
package dialect

import (
	"adit/internal/algo"
	"adit/internal/algo/wildkeccak"
	"adit/internal/pool/stratum"
)

// All is the table of dialects. The scratchpad is wildkeccak's first, and may be nil if no pool needs one.
func All(scratchpad *wildkeccak.Pad) stratum.Dialects {
	return stratum.Dialects{
		algo.PlainDialect:    plain.dialect,
		"cryptonote":         func() stratum.Dialect { return new(cryptonote) },
		"decred":             decred.dialect,
		"ergo":               newErgo,
		algo.EthashDialect:   newEthash,
		algo.EthProxyDialect: func() stratum.Dialect { return new(ethProxy) },
		"heavy":              heavy.dialect,
		"ironfish":           func() stratum.Dialect { return new(ironFish) },
		"kaspa":              newKaspa,
		"kawpow":             newKawPoW,
		"lbry":               lbry.dialect,
		"mjollnir":           mjollnir.dialect,
		"phi2":               phi2.dialect,
		"sia":                sia.dialect,
		"wildkeccak":         wildKeccakFrom(scratchpad),
		"zcash":              newZcash,
		"zr5":                zr5.dialect,
	}
}
