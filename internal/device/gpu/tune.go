package gpu

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"adit/internal/algo/chain"
	"adit/internal/algo/family"
	"adit/internal/compiler/ptx"
	"adit/internal/device"
	"adit/internal/work"
)

// ErrNoChoices is the error of a program whose kernels are not compiled from a graph.
var ErrNoChoices = errors.New("its kernels leave the compiler no choices")

// leastGain is what a variant must gain to be kept. Less may be noise.
const leastGain = 1.004

// A Search tries variants of a program on a card, one choice at a time.
type Search struct {
	Setup  *device.Setup
	Header work.Header
	// Score measures a variant that has passed its self-test. More is better.
	Score func(context.Context, device.Searcher) (float64, error)
	// Limit is the time after which no new variant is tried.
	Limit time.Duration
	// Progress is told of each choice once it is made, with the product of the gains so far.
	Progress func(choice string, done, all int, gain float64)
	// Refused is told of each variant that does not load or fails its self-test.
	Refused func(error)
}

// Tune runs a search, and remembers the result for all cards of this kind. It returns how many times the untuned
// program's score the result has, in a last comparison. That is 1 if it keeps the untuned one.
func (d *Device) Tune(ctx context.Context, s Search) (gain float64, err error) {
	c, isChain := s.Setup.Program.(*chain.Chain)
	if !isChain {
		return 0, ErrNoChoices
	}
	card, err := d.open()
	if err != nil {
		return 0, err
	}
	untuned := newProgram(c, card.kind.target, tuning{})
	t := &tuner{Search: s, device: d, best: untuned, gain: 1, deadline: time.Now().Add(s.Limit)}
	if err := t.chooseCuts(ctx, card.kind.target); err != nil {
		return 0, err
	}
	t.Progress("cuts", 1, 1+len(ptx.Choices), t.gain)
	for i, choice := range ptx.Choices {
		if t.late() {
			break
		}
		if err := t.choose(ctx, choice); err != nil {
			return 0, err
		}
		t.Progress(choice.Name, 2+i, 1+len(ptx.Choices), t.gain)
	}
	if gain, err = t.confirm(ctx, untuned); err != nil {
		return 0, err
	}
	if gain < leastGain {
		t.best, gain = untuned, 1
	}
	d.cache.programs.Get(c, keptPrograms, newByKind).Delete(card.kind)
	if err := d.cache.tuningEntry(c, card.kind).Store(t.best.tuning); err != nil {
		return gain, fmt.Errorf("the result cannot be saved: %w", err)
	}
	return gain, nil
}

type tuner struct {
	Search
	device   *Device
	best     *program
	gain     float64
	deadline time.Time
}

func (t *tuner) late() bool { return time.Now().After(t.deadline) }

// A trial is a variant with its measurements.
type trial struct {
	*program
	score float64
	times map[*unit]float64 // for a hash, if there are several kernels
}

// variantOn is a device that loads one variant, whatever it has remembered.
type variantOn struct {
	*Device
	variant *program
}

func (v variantOn) Load(family.Program) (device.Searcher, error) { return v.load(v.variant) }

func (t *tuner) try(ctx context.Context, p *program) (result trial, err error) {
	s, _, err := t.Setup.Open(ctx, variantOn{t.device, p})
	if err != nil {
		return trial{}, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	result = trial{program: p, times: map[*unit]float64{}}
	if launches := t.launches(p); len(launches) > 1 {
		parts, err := s.(*searcher).Profile(device.Range{Header: t.Header, Count: profiledGranules(s.Shape()), MayDrop: true})
		if err != nil {
			return trial{}, err
		}
		for i, part := range parts {
			result.times[launches[i].unit] += part.Time.Seconds() / float64(parts[0].Nonces)
		}
	}
	result.score, err = t.Score(ctx, s)
	return result, err
}

// profiledGranules are enough nonces to make the start and the end of a launch a small part of it.
func profiledGranules(shape device.Shape) uint32 {
	if shape.Latency > 0 {
		return shape.Granule
	}
	return 24 * shape.Granule
}

func (t *tuner) launches(p *program) []launch {
	return p.planner.planFor(device.Range{Header: t.Header, MayDrop: true}).launches
}

// compare measures the best so far, anew since the card warms up, and then each variant. The first trial is the best's.
func (t *tuner) compare(ctx context.Context, variants []*program) ([]trial, error) {
	if len(variants) == 0 {
		return nil, nil
	}
	if card := t.device.context.Load(); card != nil {
		compileImages(card, variants...) // before any trial: a busy host would starve the card, and cost it up to a tenth
	}
	best, err := t.try(ctx, t.best)
	trials := []trial{best}
	for i := 0; i < len(variants) && err == nil && !t.late(); i++ {
		trials, err = t.appendTrial(ctx, trials, variants[i])
	}
	return trials, err
}

func (t *tuner) appendTrial(ctx context.Context, trials []trial, p *program) ([]trial, error) {
	result, err := t.try(ctx, p)
	if err == nil {
		return append(trials, result), nil
	}
	if ctx.Err() == nil {
		t.Refused(err)
	}
	return trials, context.Cause(ctx)
}

func (t *tuner) keepBest(trials []trial) {
	winner := 0
	for i, other := range trials {
		if other.score > max(trials[winner].score, leastGain*trials[0].score) {
			winner = i
		}
	}
	if winner > 0 {
		t.best, t.gain = trials[winner].program, t.gain*trials[winner].score/trials[0].score
	}
}

// chooseCuts tries more and fewer kernels, and then joins each kernel with the one before it.
func (t *tuner) chooseCuts(ctx context.Context, target ptx.Target) error {
	if err := t.chooseAmong(ctx, target, otherCuts); err != nil {
		return err
	}
	var joins []cuts
	for _, l := range t.launches(t.best)[1:] {
		if len(l.unit.Stages) > 0 {
			c := t.best.Cuts
			c.Joined = l.unit.Stages[0].Name
			joins = append(joins, c)
		}
	}
	return t.chooseAmong(ctx, target, joins)
}

func (t *tuner) chooseAmong(ctx context.Context, target ptx.Target, all []cuts) error {
	seen, variants := []string{t.best.planner.String()}, []*program{}
	for _, c := range all {
		if plans := t.best.planner.recut(target, c); !slices.Contains(seen, plans.String()) {
			seen, variants = append(seen, plans.String()), append(variants, programOf(plans, tuning{Cuts: c}))
		}
	}
	trials, err := t.compare(ctx, variants)
	t.keepBest(trials)
	return err
}

// choose gives all kernels the same alternative, and then each the one with which it was quickest.
func (t *tuner) choose(ctx context.Context, choice ptx.Choice) error {
	trials, err := t.compare(ctx, t.variants(choice))
	if err != nil || len(trials) == 0 {
		return err
	}
	mixed := t.best.retuned()
	for u, least := range trials[0].times {
		for _, other := range trials {
			if other.times[u]*leastGain < least {
				least, mixed.Kernels[u.name()] = other.times[u], other.Kernels[u.name()]
			}
		}
	}
	if !slices.ContainsFunc(trials, func(other trial) bool { return t.sameCode(other.program, mixed) }) {
		trials, err = t.appendTrial(ctx, trials, mixed)
	}
	t.keepBest(trials)
	return err
}

// variants makes a program of each alternative that changes any code. A kernel that does not compile with it stays as it is.
func (t *tuner) variants(choice ptx.Choice) (variants []*program) {
	all := make([]*program, len(choice.Alternatives))
	var compiling sync.WaitGroup
	for i, alter := range choice.Alternatives {
		all[i] = t.best.retuned()
		for _, l := range t.launches(t.best) {
			altered := t.best.Kernels[l.unit.name()]
			alter(&altered)
			all[i].Kernels[l.unit.name()] = altered
		}
		for _, l := range t.launches(t.best) {
			compiling.Go(func() { _, _ = all[i].module(l.unit, 1) }) // the error comes again below
		}
	}
	compiling.Wait()
	for _, p := range all {
		for _, l := range t.launches(p) {
			if code := p.text(l.unit); code == "" || code == t.best.text(l.unit) {
				p.Kernels[l.unit.name()] = t.best.Kernels[l.unit.name()]
			}
		}
		if !slices.ContainsFunc(append(variants, t.best), func(other *program) bool { return t.sameCode(other, p) }) {
			variants = append(variants, p)
		}
	}
	return variants
}

func (t *tuner) sameCode(a, b *program) bool {
	return !slices.ContainsFunc(t.launches(a), func(l launch) bool { return a.text(l.unit) != b.text(l.unit) })
}

// confirm measures in the order ABBA, so that a drift cancels out.
func (t *tuner) confirm(ctx context.Context, untuned *program) (gain float64, err error) {
	if t.best == untuned {
		return 1, nil
	}
	scores := map[*program]float64{}
	for _, p := range []*program{untuned, t.best, t.best, untuned} {
		result, err := t.try(ctx, p)
		if err != nil {
			return 0, err
		}
		scores[p] += result.score
	}
	return scores[t.best] / scores[untuned], nil
}
