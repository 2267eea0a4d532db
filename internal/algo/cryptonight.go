package algo

import (
	"fmt"
	"sync"

	"adit/internal/hash"
	"adit/internal/ir"
)

// A CryptoNote coin's header is called a blob. It holds numbers of varying length, and starts with its version.
const (
	leastBlob, mostBlob = 76, 128
	blobNonceOffset     = 39
	anyVersion          = 255
)

// hashesPerDifficulty is the factor of the coins whose difficulty is a number of hashes.
const hashesPerDifficulty = 0x1p256 / unitTarget

// A cryptoNight is one variant, with a form for each size of blob that has come.
type cryptoNight struct {
	name  string
	steps []Step
	forms sync.Map // size to *Algorithm
}

var (
	cnOriginal = newCryptoNight("cryptonight", 2<<20, 0)
	cnV1       = newCryptoNight("cryptonight-v1", 2<<20, 4)
	cnXTL      = newCryptoNight("cryptonight-xtl", 2<<20, 5)
	cnLite     = newCryptoNight("cryptolight", 1<<20, 0)
	cnLiteV1   = newCryptoNight("cryptolight-v1", 1<<20, 4)

	cnStart  = stage("keccak+keys", hash.CryptoNightStart)
	cnFinish = chain(stage("keccak-f", hash.KeccakPermute), Step{Fork: &Fork{
		Arms: [][]Step{{blake256}, {groestl256}, {primitive("jh256")}, {skein256}},
		Choose: func(state []ir.Byte) ir.U32 {
			first := ir.Regroup[ir.U32](state[:4]...)[0]
			return first.And(first.Const(3))
		},
	}})
)

func newCryptoNight(name string, scratchBytes, tweakBit int) *cryptoNight {
	mix := hash.CryptoNight{Cells: scratchBytes / 16, Iterations: scratchBytes / 4, TweakBit: tweakBit}.Mix
	return &cryptoNight{name: name, steps: then(chain(cnStart, Step{Stage: &Stage{name, mix}}), cnFinish...)}
}

func (c *cryptoNight) form(size int) *Algorithm {
	a, ok := c.forms.Load(size)
	if !ok {
		a, _ = c.forms.LoadOrStore(size, &Algorithm{
			Name: fmt.Sprintf("%s/%d", c.name, size), Steps: c.steps, HeaderSize: size, NonceOffset: blobNonceOffset,
			DifficultyFactor: hashesPerDifficulty, Dialect: DialectLogin, Slow: true,
		})
	}
	return a.(*Algorithm)
}

// An era is the variant of the blobs up to a version.
type era struct {
	lastVersion byte
	variant     *cryptoNight
}

// cryptoNote declares an algorithm by its eras, oldest first. It is itself the form of the last, at the usual size.
func cryptoNote(name string, aliases []string, eras ...era) *Algorithm {
	newest := eras[len(eras)-1]
	a := named(name, newest.variant.form(leastBlob))
	a.Aliases, a.version = aliases, newest.lastVersion
	a.formOf = func(blob []byte) (*Algorithm, error) {
		if len(blob) < leastBlob || len(blob) > mostBlob {
			return nil, fmt.Errorf("a %s blob has %d to %d bytes, not %d", name, leastBlob, mostBlob, len(blob))
		}
		for _, e := range eras {
			switch {
			case blob[0] > e.lastVersion:
			case e == newest && len(blob) == leastBlob:
				return a, nil
			default:
				return e.variant.form(len(blob)), nil
			}
		}
		return nil, fmt.Errorf("a %s blob of version %d needs a later hash, which adit lacks; it knows those up to version %d", name, blob[0], newest.lastVersion)
	}
	return a
}
