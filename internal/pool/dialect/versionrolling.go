package dialect

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"

	"adit/internal/pool/stratum"
)

const (
	// rollableVersions are the bits that BIP 320 leaves to miners.
	rollableVersions = 0x1fffe000

	// With fewer bytes of extranonce2 than this, a fast card can use a job up.
	ampleExtranonce2 = 2
)

// versionRolling is a pool's state under BIP 310.
type versionRolling struct {
	smallExtranonce2 bool // in the latest job, of this connection or the last
	askedVersions    bool
	versionMask      atomic.Uint32
}

// versions is a job's state under BIP 310.
type versions struct {
	rollable bool // the header begins with a version that could be rolled
	version  uint32
	mask     uint32         // when the job was published
	poolMask *atomic.Uint32 // now
}

// spread puts the bits of n in the mask's places, if they fit. Bits that the job has set are left alone, since pools
// differ on whether a miner can clear them.
func (v versions) spread(n uint64) (rolled uint32, fits bool) {
	for free := v.mask &^ v.version; free != 0; free &= free - 1 {
		rolled |= (free & -free) * uint32(n&1)
		n >>= 1
	}
	return rolled, n == 0
}

// askToRollVersions sends the mining.configure of BIP 310, once.
func (d *bitcoin) askToRollVersions() error {
	if d.askedVersions {
		return nil
	}
	d.askedVersions = true
	wanted := struct {
		Mask    string `json:"version-rolling.mask"`
		MinBits int    `json:"version-rolling.min-bit-count"`
	}{fmt.Sprintf("%08x", rollableVersions), 1}
	return d.callOptional("mining.configure", []any{[]string{"version-rolling"}, wanted}, func(reply stratum.Message) error {
		var grant struct {
			Granted bool            `json:"version-rolling"`
			Mask    json.RawMessage `json:"version-rolling.mask"`
		}
		if json.Unmarshal(reply.Result, &grant) != nil || !grant.Granted {
			return nil
		}
		mask, err := parseVersionMask(grant.Mask)
		if err != nil {
			return d.Unusable("reply to mining.configure", err)
		}
		d.setVersionMask(mask & rollableVersions)
		return nil
	})
}

// narrowVersionMask serves mining.set_version_mask. New bits are not taken up: a job that goes on under a narrower
// mask skips headers, but under a wider one it could repeat them.
func (d *bitcoin) narrowVersionMask(value json.RawMessage) error {
	mask, err := parseVersionMask(value)
	if err == nil {
		d.setVersionMask(d.versionMask.Load() & mask)
	}
	return err
}

// setVersionMask acts at once, by offering the latest job again.
func (d *bitcoin) setVersionMask(mask uint32) {
	if d.versionMask.Swap(mask) != mask && d.HasJob() {
		d.publishLatest()
	}
}

func parseVersionMask(value json.RawMessage) (uint32, error) {
	mask, err := strconv.ParseUint(stratum.HexDigits(stratum.Unquoted(value)), 16, 32)
	if err != nil {
		return 0, errors.New("the version mask is not a 32-bit hex number")
	}
	return uint32(mask), nil
}
