package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"adit/internal/algo"
	"adit/internal/cli/config"
	"adit/internal/diskcache"
	"adit/internal/pool"
	"adit/internal/profit"
	"adit/internal/report"
	"adit/internal/rig"
	"adit/internal/rig/status"
)

// pageRetry is past the 10 s in which yiimp answers an address only once.
const pageRetry = 15 * time.Second

var errNothingPays = errors.New("the pool has a price for no algorithm that these devices can mine; 'adit profit' shows what it offers")

// undecided is the algorithm of a template that is yet to be filled in. Nothing hashes with it.
func undecided() *algo.Algorithm {
	a := *algo.All()[0]
	a.Name, a.Aliases = "undecided", nil
	return &a
}

// A switcher fills in the pools' templates of one config with what pays most. The session's lock guards it.
type switcher struct {
	*config.Settings
	session  *session
	rates    *rateBook
	feed     *priceFeed
	groups   []*switchedGroup
	previous []*switchedGroup // of the config before a reload
}

// A switchedGroup is a group of devices that has templates among its pools. They all follow one choice.
type switchedGroup struct {
	number    int    // in the plan and the status
	key       string // all that the choice depends on, but for prices
	devices   []rig.Device
	templates map[int]pool.Config // by index among the group's pools
	policy    *profit.Policy
	lastWell  time.Time // when its choice was made, or last seen not to be failing
}

// newSwitcher carries on from that of the last config, if there was one.
func (r *session) newSwitcher(s *config.Settings, old *switcher) *switcher {
	w := &switcher{Settings: s, session: r, rates: r.app.newRateBook(r.log)}
	w.feed = &priceFeed{disk: diskcache.Entry[string]{Dir: r.app.disk, Kind: "prices", Key: s.Profit.URL}}
	if old != nil {
		w.rates, w.previous = old.rates, old.groups
		if old.Profit.URL == s.Profit.URL {
			w.feed = old.feed
		}
	}
	return w
}

// adopt fills in any templates among a group's pools. That may take minutes, since it measures what it must.
func (w *switcher) adopt(number int, plan rig.GroupPlan) error {
	g := &switchedGroup{number: number, devices: plan.Devices, templates: map[int]pool.Config{}, policy: new(profit.Policy)}
	hasOther := false
	for i, p := range plan.Pools.Pools {
		switch {
		case p.Disabled:
		case config.IsTemplate(p.URL):
			g.templates[i] = p
		default:
			hasOther = true
		}
	}
	if len(g.templates) == 0 || w.CheckOnly || w.Benchmark {
		return nil
	}
	g.key = w.Profit.URL + " " + w.Profit.Algorithms
	for _, d := range g.devices {
		g.key += " " + rateKey(w.Settings, d)
	}
	if i := slices.IndexFunc(w.previous, func(old *switchedGroup) bool { return old.key == g.key && old.decided() }); i >= 0 {
		g.policy = w.previous[i].policy
	} else if err := w.chooseFirst(g, plan.Pools.Options, hasOther); err != nil {
		return err
	}
	g.lastWell, w.groups = w.session.app.now(), append(w.groups, g)
	g.fill(plan.Pools.Pools)
	return nil
}

// chooseFirst leaves a group with no choice only if it has another pool to mine on meanwhile. One that has none waits
// for the page as it would for a pool, but a reload does not wait.
func (w *switcher) chooseFirst(g *switchedGroup, o pool.Options, hasOther bool) error {
	r, began := w.session, time.Now()
	defer r.delay.Store(nil)
	for tries := 0; ; tries++ {
		err := w.tryFirst(g, tries > 0)
		switch {
		case err == nil || r.mining.Err() != nil:
			return err
		case hasOther:
			r.log.Warnf("Mining on the other pools for now: %v", err)
			return nil
		case r.started(), errors.Is(err, errNothingPays) && !w.feed.failing:
			return err
		case o.Retries >= 0 && tries >= o.Retries, w.TimeLimit > 0 && time.Since(began) >= w.TimeLimit:
			return fmt.Errorf("%w: %w", pool.ErrGaveUp, err)
		}
		r.delay.Store(new(report.Printable(err.Error())))
		r.log.Errorf("Nothing is mined: %v; retry after %g seconds", err, pageRetry.Seconds())
		if !r.app.sleep(r.mining, pageRetry) {
			return err
		}
	}
}

func (w *switcher) tryFirst(g *switchedGroup, again bool) error {
	r := w.session
	if again || w.feed.page.Quotes == nil {
		switch page, reply, err := fetchPage(r.mining, w.Settings); {
		case err == nil:
			w.feed.take(page, reply)
		case !again && r.mining.Err() == nil && w.feed.recall():
			r.log.Warnf("Going by the prices of an earlier run: %v", err)
		default:
			return err
		}
	}
	if err := w.measure(g.devices); err != nil {
		return err
	}
	g.policy.Observe(r.app.now(), w.rank(g.devices))
	if !g.decided() {
		return errNothingPays
	}
	w.announce(g, "")
	return nil
}

func (g *switchedGroup) decided() bool { return g.policy.Current().Algorithm != nil }

// fill writes the choice into a group's pools. Without one, the templates are disabled.
func (g *switchedGroup) fill(pools []pool.Config) {
	choice := g.policy.Current()
	for i, p := range g.templates {
		p.Disabled = !g.decided()
		if !p.Disabled {
			p.URL, p.Algorithm = config.FillTemplate(p.URL, choice.Name, choice.Port), choice.Algorithm
		}
		pools[i] = p
	}
}

func (w *switcher) rank(devices []rig.Device) []profit.Choice {
	return profit.Rank(allowedQuotes(w.Settings, w.feed.page), w.rates.together(w.Settings, devices), w.KWhInBTC())
}

// measure takes the devices from the rig for as long as it needs them.
func (w *switcher) measure(devices []rig.Device) error {
	r := w.session
	missing := w.rates.missing(w.Settings, devices, allowedQuotes(w.Settings, w.feed.page))
	if len(missing) == 0 {
		return nil
	}
	r.measuring.Lock()
	defer r.measuring.Unlock()
	r.delay.Store(new("measuring " + report.Count(len(missing), "algorithm")))
	defer r.delay.Store(nil)
	if !r.started() {
		return w.rates.measure(r.mining, w.Settings, devices, missing)
	}
	whole, less := r.Plan(), r.Plan()
	taken := rig.GroupPlan{Devices: devices}.IDs()
	for i, g := range less.Groups {
		less.Groups[i].Devices = slices.DeleteFunc(slices.Clone(g.Devices), func(d rig.Device) bool { return slices.Contains(taken, d.ID()) })
	}
	if err := r.Apply(less); err != nil {
		return err
	}
	return errors.Join(w.rates.measure(r.mining, w.Settings, devices, missing), r.Apply(whole))
}

func (r *session) started() bool { return len(r.Plan().Groups) > 0 }

// Snapshot adds to the rig's the reason why it has been given no devices.
func (r *session) Snapshot() status.Snapshot {
	s := r.Rig.Snapshot()
	if why := r.delay.Load(); why != nil && len(s.Devices) == 0 && s.Condition.State == status.Starting {
		s.Condition.Reason = *why
	}
	return s
}
