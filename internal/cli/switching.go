package cli

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"adit/internal/profit"
	"adit/internal/rig"
	"adit/internal/rig/status"
)

const (
	portCheckInterval = 2 * time.Second
	// portPatience is how long a chosen port may go without being mined.
	portPatience = 20 * time.Second
)

// withSwitcher calls f on that of the present config, once the rig runs and if it has templates.
func (r *session) withSwitcher(f func(w *switcher)) {
	r.reloading.Lock()
	defer r.reloading.Unlock()
	if w := r.planner.switcher; r.started() && len(w.groups) > 0 && r.mining.Err() == nil {
		f(w)
	}
}

// followPrices reads the page for as long as the rig mines. The rigs of a farm drift apart, since yiimp refuses an address
// that asks too often.
func (r *session) followPrices(context.Context) {
	for r.app.sleep(r.mining, profit.PollInterval*9/10+rand.N(profit.PollInterval/5)) {
		var asked *switcher
		r.withSwitcher(func(w *switcher) { asked = w })
		if asked == nil {
			continue
		}
		page, reply, err := fetchPage(r.mining, asked.Settings) // which a reload need not wait for
		r.withSwitcher(func(w *switcher) {
			if w.feed == asked.feed {
				w.observe(page, reply, err)
			}
		})
	}
	// The rig does not wait for its first plan, whose measuring may have changed the cards' clocks.
	r.measuring.Lock()
	defer r.measuring.Unlock()
}

func (w *switcher) observe(page profit.Page, reply string, err error) {
	r := w.session
	switch {
	case err != nil && !w.feed.failing:
		r.log.Warnf("Mining on as before: %v", err)
	case err == nil && w.feed.failing:
		r.log.Infof("The pool's prices can be read again")
	}
	if err != nil {
		w.feed.failing = true
		return
	}
	w.feed.take(page, reply)
	for _, g := range w.groups {
		s := r.Snapshot()
		if g.overruled(s) {
			continue
		}
		devices, free := g.working(s)
		if free {
			if err := w.measure(devices); err != nil {
				return // the rig is stopping
			}
		}
		was := g.policy.Current()
		g.policy.Observe(r.app.now(), w.rank(devices))
		w.follow(g, was, false)
	}
}

// watchPorts leaves a choice that cannot be mined, for as long as the rig runs.
func (r *session) watchPorts(context.Context) {
	for r.app.sleep(r.mining, portCheckInterval) {
		r.withSwitcher(func(w *switcher) {
			for _, g := range w.groups {
				w.checkPort(g, r.Snapshot(), r.app.now())
			}
		})
	}
}

func (w *switcher) checkPort(g *switchedGroup, s status.Snapshot, now time.Time) {
	for i := range g.templates {
		switch g.pool(s, i).State {
		case status.PoolMining:
			g.policy.Worked(now)
			g.lastWell = now
		case status.PoolStandby, status.PoolPaused, status.PoolDisabled:
			g.lastWell = now
		}
	}
	if now.Sub(g.lastWell) > portPatience {
		was := g.policy.Current()
		devices, _ := g.working(s)
		g.policy.Failed(now, w.rank(devices))
		g.lastWell = now
		w.follow(g, was, true)
	}
}

// follow moves a group to its choice, if that has changed.
func (w *switcher) follow(g *switchedGroup, was profit.Choice, failed bool) {
	r, choice := w.session, g.policy.Current()
	if choice.Name == was.Name && choice.Port == was.Port {
		return
	}
	pools := r.Plan().Groups[g.number].Pools
	pools.Pools = slices.Clone(pools.Pools)
	g.fill(pools.Pools)
	why := ""
	switch {
	case failed:
		why = was.Name + " cannot be mined there now"
	case choice.Name == was.Name:
		why = "its port has changed"
	case was.Algorithm != nil:
		why = "it has been paying more than " + was.Name
	}
	w.announce(g, why)
	if err := r.ReplacePools(g.devices[0].ID(), pools); err != nil {
		r.log.Errorf("Cannot switch to %s: %v", choice.Name, err)
	}
	g.lastWell = r.app.now()
}

func (w *switcher) announce(g *switchedGroup, why string) {
	c, log := g.policy.Current(), w.session.log
	line := fmt.Sprintf("Choosing %s on %s, for %.8f BTC a day", c.Name, strings.Join(rig.GroupPlan{Devices: g.devices}.IDs(), ","), c.Profit())
	if why != "" {
		line += ": " + why
	}
	log.Infof("%s", line)
	switch {
	case c.Income == 0:
		log.Warnf("The pool has paid nothing for %s in the last 24 hours", c.Name)
	case c.Profit() < 0:
		log.Warnf("%s earns less than its power costs", c.Name)
	}
}

// pool is the status of the group's pool of that index.
func (g *switchedGroup) pool(s status.Snapshot, index int) status.Pool {
	return s.Pools[s.AllGroups()[g.number].Pools[index]]
}

// overruled reports whether the group has been moved from its first pool to another, which a new choice would undo.
func (g *switchedGroup) overruled(s status.Snapshot) bool {
	_, first := g.templates[0]
	current := s.Pools[s.AllGroups()[g.number].CurrentPool]
	return first && g.pool(s, 0).State == status.PoolStandby && current.State == status.PoolMining
}

// working lists the group's devices that are not dropped, and says whether all of those are free to be measured.
func (g *switchedGroup) working(s status.Snapshot) (devices []rig.Device, free bool) {
	free = true
	for _, d := range g.devices {
		i := slices.IndexFunc(s.Devices, func(other status.Device) bool { return other.ID == d.ID() })
		if i >= 0 && s.Devices[i].State != status.DeviceDropped {
			devices = append(devices, d)
			free = free && (s.Devices[i].State == status.DeviceHashing || s.Devices[i].State == status.DeviceWaiting)
		}
	}
	return devices, free
}
