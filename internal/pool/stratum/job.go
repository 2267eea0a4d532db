package stratum

import (
	"encoding/binary"
	"sync/atomic"
	"time"

	"adit/internal/algo"
	"adit/internal/pool/source"
	"adit/internal/work"
)

// terms are a notice, and what held when it came.
type terms struct {
	notice
	layout
	extranonce extranonce
	goal       *goal
}

// job is a source.Job. Its headers run through every extranonce2, and then again for each version that may be rolled.
type job struct {
	terms
	clean       bool
	versionMask uint32
	arrived     time.Time
	session     atomic.Pointer[session] // changes if a later connection adopts the job
	standing    atomic.Int32
}

// The standings of a job.
const (
	current  = iota
	replaced // by a clean job
	disowned // its extranonce is no longer ours
)

func (j *job) FixedBits() int      { return j.fixedBits }
func (j *job) Target() work.Target { return j.session.Load().targetOf(j.goal) }
func (j *job) Arrived() time.Time  { return j.arrived }
func (j *job) Void() bool          { return j.standing.Load() != current || j.session.Load().hasEnded() }

func (j *job) Facts(roll uint64) source.Facts {
	network := j.bits.Difficulty()
	if a := j.session.Load().Algorithm; a.Dialect == algo.DialectZcash {
		network *= a.DifficultyFactor // ccminer has it on the scale of shares
	}
	return source.Facts{
		ID:                j.session.Load().Password.Quote(unquoted(j.id)),
		Height:            j.height,
		Difficulty:        j.goal.difficulty,
		Scaled:            j.goal.target == nil,
		NetworkDifficulty: network,
		Extranonce2:       j.extranonce2(roll),
	}
}

func (j *job) Header(roll uint64) (work.Header, bool) {
	rolled, ok := j.rolledBits(roll)
	if !ok {
		return work.Header{}, false
	}
	header := j.header(j.extranonce2(roll))
	binary.LittleEndian.PutUint32(header, binary.LittleEndian.Uint32(header)|rolled)
	return work.Header{Bytes: header, Dataset: j.dataset}, true
}

// extranonce2 has the low bytes of roll in the room that the layout leaves.
func (j *job) extranonce2(roll uint64) []byte {
	padded := binary.BigEndian.AppendUint64(make([]byte, maxExtranonce2), roll)
	return append(padded[len(padded)-j.room:], j.suffix...)
}

// rolledBits spreads the rest of roll over the mask, if it fits. Bits that the job has set are left alone, since
// pools differ on whether a miner can clear them.
func (j *job) rolledBits(roll uint64) (rolled uint32, fits bool) {
	rest := roll >> (8 * j.room)
	for free := j.versionMask &^ binary.BigEndian.Uint32(j.version[:]); free != 0; free &= free - 1 {
		rolled |= (free & -free) * uint32(rest&1)
		rest >>= 1
	}
	return rolled, rest == 0
}
