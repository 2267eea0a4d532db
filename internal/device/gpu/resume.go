package gpu

import (
	"errors"
	"time"

	"adit/internal/compiler/ptx"
)

const (
	// launchTime is the aim for one launch of a resumable kernel. At 100 ms the tail of each launch costs scrypt up to 4%.
	// A launch stays under a second even if its steps get slower or the other stream starts.
	launchTime = 250 * time.Millisecond
	// maxGrowth bounds how much longer a launch is than the one before.
	maxGrowth = 4
)

var errAbandoned = errors.New("the range was abandoned")

// A measurement is how many steps of a kernel fill launchTime, with so many nonces.
type measurement struct {
	kernel *kernel
	nonces uint32
	steps  int
}

// nextSteps sizes a launch by the time that the one before took.
func nextSteps(steps int, took time.Duration) int {
	return max(int(float64(steps)*launchTime.Seconds()/max(took, launchTime/maxGrowth).Seconds()), 1)
}

// resumableThreads is the smallest grid among a plan's resumable kernels, or 0 if it has none.
func (s *searcher) resumableThreads(p *plan) (threads int) {
	for _, l := range p.launches {
		if k := s.kernels[l.unit]; k.Steps > 0 && (threads == 0 || k.blocks*k.perBlock < threads) {
			threads = k.blocks * k.perBlock
		}
	}
	return threads
}

// launch queues a kernel, or if that is resumable runs it to its end.
func (s *slot) launch(k *kernel, args ptx.Arguments) error {
	if k.Steps == 0 {
		return k.launch(s.ctx, s.stream, s.inputs, args)
	}
	m := &s.measured
	if m.kernel != k || m.nonces < args.Count { // fewer nonces may have been far quicker
		m.kernel, m.steps = k, k.FirstSteps
	}
	m.nonces = args.Count
	for int(args.Until) < k.Steps {
		if s.closing.Load() {
			return errAbandoned
		}
		steps := min(m.steps, k.Steps-int(args.Until))
		args.From, args.Until = args.Until, args.Until+uint32(steps)
		began := time.Now()
		if err := k.launch(s.ctx, s.stream, s.inputs, args); err != nil {
			return err
		}
		if err := s.ctx.Wait(s.stream); err != nil {
			return err
		}
		if took := time.Since(began); steps == m.steps || took > launchTime { // a short last launch is a poor measure
			m.steps = nextSteps(steps, took)
		}
	}
	return nil
}
