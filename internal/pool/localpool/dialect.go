package localpool

import "adit/internal/algo"

// A dialect is the pool's side of one form of Stratum. A value serves one pool.
type dialect interface {
	// prepare adds what the dialect needs to a new job. The first job has no last.
	prepare(j, last *job)
	// answer serves a request.
	answer(c *connection, r request)
	// sendJob is called with the pool's lock held.
	sendJob(c *connection, j *job)
}

func newDialect(name string) dialect {
	return map[string]dialect{
		algo.PlainDialect:    v1{bitcoin(plain)},
		"cryptonote":         cryptonote{blob: cryptonoteBlob, nonceSize: 4},
		"decred":             v1{bitcoin(decred)},
		"ergo":               v1{ergo{}},
		algo.EthashDialect:   ethash{},
		algo.EthProxyDialect: ethProxy{},
		"heavy":              v1{bitcoin(heavy)},
		"ironfish":           ironFish{},
		"kaspa":              kaspa{v1{kaspaForm{}}},
		"kawpow":             v1{kawPoW{}},
		"lbry":               v1{bitcoin(lbry)},
		"mjollnir":           v1{bitcoin(mjollnir)},
		"phi2":               v1{bitcoin(phi2)},
		"sia":                v1{bitcoin(sia)},
		"wildkeccak":         &wildKeccak{cryptonote: cryptonote{blob: wildBlob, nonceSize: 8}},
		"zcash":              v1{zcash{}},
		"zr5":                v1{bitcoin(plain)},
	}[name]
}
