package dialect

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strconv"

	"adit/internal/pool/longnonce"
	"adit/internal/pool/stratum"
	"adit/internal/work"
)

// ergo is the dialect of ErgoStratumServer and of Miningcore. The first sends the block's target, and as the difficulty
// how many times easier a share is. The second sends the share's target, and 1.
type ergo struct {
	longV1
	easier float64
}

func newErgo() stratum.Dialect {
	d := new(ergo)
	d.longV1 = newLongV1(7, d.read)
	return d
}

func (d *ergo) Handshake(s *stratum.Session) error {
	d.easier = 1
	return d.longV1.Handshake(s)
}

func (d *ergo) Handle(m stratum.Message) error {
	if m.Method != "mining.set_difficulty" {
		return d.longV1.Handle(m)
	}
	return d.WithFirstParam(m, func(value json.RawMessage) error {
		if zero, err := strconv.ParseFloat(stratum.Unquoted(value), 64); err == nil && zero == 0 { // shares are blocks
			d.easier = 1
			return nil
		}
		easier, err := stratum.ParseDifficulty(value)
		if err == nil {
			d.easier = easier
		}
		return err
	})
}

// read takes: job id, height, message, two empty items, version, target, another empty item, clean flag.
func (d *ergo) read(items []json.RawMessage) (longJob, error) {
	var h stratum.HexReader
	var message [32]byte
	h.Exactly("the message", items[2], message[:])
	height, badHeight := readHeight(items[1])
	target, badTarget := ergoTarget(stratum.Unquoted(items[6]), d.easier)
	job, err := d.newJob(items[0], append(items, nil)[8])
	if err := cmp.Or(h.Err, badHeight, badTarget, err); err != nil {
		return longJob{}, err
	}
	job.Difficulty = d.ChangeTarget(target)
	return longJob{
		job: job, start: work.Header{Bytes: message[:], Height: uint64(height)}, facts: work.Facts{Height: height},
		// One pool reads the suffix and the other the whole nonce. Miningcore wants this very word for the unused time.
		submit: d.submitting(job.ID, func(nonces *longnonce.Series, share work.Share) []any {
			return []any{nonces.Suffix(share), "undefined", nonces.Nonce(share)}
		}),
	}, nil
}

// ergoTarget is the highest hash below a decimal bound that is so many times easier.
func ergoTarget(digits string, easier float64) (work.Target, error) {
	const maxDigits, maxEasedBits = 78, 248
	if len(digits) > maxDigits {
		return work.Target{}, errors.New("the target has more than 256 bits")
	}
	bound, ok := new(big.Int).SetString(digits, 10)
	if !ok {
		return work.Target{}, fmt.Errorf("the target %q is not a decimal number", digits)
	}
	eased := new(big.Rat).SetFloat64(easier)
	eased.Mul(eased, new(big.Rat).SetInt(bound))
	// For NiceHash, Miningcore sends a share's hashes as the difficulty. As a factor it would pass nearly every hash.
	if product := new(big.Int).Quo(eased.Num(), eased.Denom()); product.BitLen() <= maxEasedBits {
		bound = product
	}
	target, fits := work.TargetOf(bound.Sub(bound, big.NewInt(1)))
	if !fits || bound.Sign() <= 0 {
		return work.Target{}, fmt.Errorf("the target %s is out of range", digits)
	}
	return target, nil
}
