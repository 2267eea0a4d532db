package miner

import (
	"slices"
	"sync"
)

// A crew is a miner's workers, which may come and go while it runs.
type crew struct {
	mu      sync.Mutex
	workers []*worker     // never changed in place
	run     func(*worker) // nil before the run and after it
	running sync.WaitGroup
}

// Add gives the miner a device, which is paused if there is a reason. No other miner may be using it.
func (m *Miner) Add(a Assignment, pauseReason string) {
	c, w := &m.crew, newWorker(m, a)
	w.paused.set(pauseReason)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.workers = append(slices.Clip(c.workers), w)
	c.launch(w)
}

// Remove takes a device away, and returns when that is free. Its last shares are still submitted.
func (m *Miner) Remove(id string) {
	c, w := &m.crew, m.crew.find(id)
	if w == nil {
		return
	}
	c.mu.Lock()
	c.workers = slices.DeleteFunc(slices.Clone(c.workers), func(other *worker) bool { return other == w })
	c.mu.Unlock()
	w.dismiss()
	w.running.Wait()
}

// SetPaused stops a device's hashing for the given reason. With none, it goes on.
func (m *Miner) SetPaused(id, reason string) {
	if w := m.crew.find(id); w != nil {
		w.paused.set(reason)
	}
}

func (c *crew) list() []*worker {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.workers
}

func (c *crew) find(id string) *worker {
	for _, w := range c.list() {
		if w.info.ID() == id {
			return w
		}
	}
	return nil
}

// start runs each worker, and those that are added until wait.
func (c *crew) start(run func(*worker)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.run = run
	for _, w := range c.workers {
		c.launch(w)
	}
}

func (c *crew) launch(w *worker) {
	if run := c.run; run != nil {
		w.running.Go(func() { run(w) })
		c.running.Go(w.running.Wait)
	}
}

func (c *crew) wait() {
	c.mu.Lock()
	c.run = nil
	c.mu.Unlock()
	c.running.Wait()
}
