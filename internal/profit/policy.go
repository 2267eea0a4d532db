package profit

import (
	"slices"
	"time"
)

const (
	// PollInterval is how often the page is read. yiimp makes a new one every 30 s.
	PollInterval = time.Minute
	// longestGap between two pages still counts as watching the prices.
	longestGap = 5 * PollInterval

	// A rival must have been ahead in so many pages in a row.
	lastingPages = 3
	// A lead within this part of the income is noise, as in the measuring of a rate.
	margin = 0.01
	// reconnectSeconds is what a switch costs besides loading: a login, and the pool's search for a difficulty.
	reconnectSeconds = 15

	// An algorithm that cannot be mined is shunned for a time that doubles from the first to the second.
	firstShun, longestShun = 5 * time.Minute, 4 * time.Hour
)

// A Policy follows the rankings for some devices, and says what they mine. It moves to a rival once that has been ahead
// for a while, and has in that time gained what the move costs. Its zero value has yet to choose.
type Policy struct {
	current  Choice
	seen     time.Time       // the last page
	leads    map[string]lead // by the quote's name, as are the failures
	failures map[string]failure
	worked   time.Time // when any choice was last mined
}

// A lead is how a rival has done against the current choice.
type lead struct {
	gain  float64 // in seconds of a day's profit; it never falls under 0
	pages int     // the latest ones, in each of which it was ahead
}

type failure struct {
	at   time.Time
	shun time.Duration
}

// Current is the choice as the latest page had it. It has no algorithm until there is one.
func (p *Policy) Current() Choice { return p.current }

// Observe takes the ranking of a new page.
func (p *Policy) Observe(now time.Time, ranking []Choice) {
	if len(ranking) == 0 {
		return
	}
	if p.current.Algorithm == nil {
		p.move(now, ranking[0])
		return
	}
	if i := slices.IndexFunc(ranking, func(c Choice) bool { return c.Name == p.current.Name }); i >= 0 {
		p.current = ranking[i]
	} else {
		p.current.Income = 0
	}
	elapsed, old := now.Sub(p.seen), p.leads
	if elapsed > longestGap {
		elapsed, old = PollInterval, nil
	}
	p.seen, p.leads = now, map[string]lead{}
	for _, rival := range p.unshunned(now, ranking) {
		l, ahead := old[rival.Name], p.advantageOf(rival)
		l.gain, l.pages = max(l.gain+ahead*elapsed.Seconds(), 0), l.pages+1
		if ahead <= 0 {
			l.pages = 0
		}
		p.leads[rival.Name] = l
		if l.pages >= lastingPages && l.gain >= rival.Income*(rival.LoadSeconds+reconnectSeconds) {
			p.move(now, rival)
			return
		}
	}
}

// advantageOf agrees with Rank, in that any income beats none.
func (p *Policy) advantageOf(rival Choice) float64 {
	if p.current.Income == 0 || rival.Income == 0 {
		return rival.Income - p.current.Income
	}
	return rival.Profit() - p.current.Profit() - margin*p.current.Income
}

func (p *Policy) move(now time.Time, to Choice) { p.current, p.seen, p.leads = to, now, nil }

// Worked notes that the current choice is being mined.
func (p *Policy) Worked(now time.Time) { p.worked = now }

// Failed leaves the current choice at once for the best other, since its port is down or does not pay. It is shunned
// longer each time, unless nothing has worked since the last: then the fault is likely the network's.
func (p *Policy) Failed(now time.Time, ranking []Choice) {
	f := p.failures[p.current.Name]
	switch {
	case now.Sub(f.at) > 2*longestShun:
		f.shun = firstShun
	case p.worked.After(f.at):
		f.shun = min(2*f.shun, longestShun)
	}
	if p.failures == nil {
		p.failures = map[string]failure{}
	}
	p.failures[p.current.Name] = failure{now, f.shun}
	if others := p.unshunned(now, ranking); len(others) > 0 {
		p.move(now, others[0])
	}
}

func (p *Policy) unshunned(now time.Time, ranking []Choice) []Choice {
	return slices.DeleteFunc(slices.Clone(ranking), func(c Choice) bool {
		f := p.failures[c.Name]
		return now.Sub(f.at) < f.shun
	})
}
