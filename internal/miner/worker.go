package miner

import (
	"context"
	"slices"
	"time"

	"adit/internal/device"
)

// worker is one device's device.Feed.
type worker struct {
	Assignment
	miner *Miner
	meter meter

	queue []started       // the device's unfinished ranges, oldest first
	wake  <-chan struct{} // says when the allocator may have work again

	lastJob      Job // of the range that finished last
	lastFinished time.Time
}

type started struct {
	grant
	at time.Time
}

func (w *worker) run(ctx context.Context) error {
	m := w.miner
	searcher, err := device.Open(ctx, w.Device, m.Algorithm)
	if err != nil {
		return err
	}
	defer searcher.Close()
	m.Log.Infof("%s passed its self-test", w.Device.Info())
	return device.Search(ctx, searcher, w, w.FixedCount)
}

func (w *worker) Next(size device.Size) (device.Range, bool) {
	var g grant
	if g, w.wake = w.miner.allocator.take(size); w.wake != nil {
		return device.Range{}, false
	}
	now := time.Now()
	w.queue = append(w.queue, started{g, now})
	if w.lastJob == nil {
		w.meter.start(now)
		w.miner.beganHashing()
	}
	return g.Range, true
}

func (w *worker) Wait(ctx context.Context) bool {
	select {
	case <-w.wake:
		return true
	case <-ctx.Done():
		return false
	}
}

func (w *worker) Done(_ device.Range, result device.Result) error {
	now, oldest := time.Now(), w.queue[0]
	w.queue = slices.Delete(w.queue, 0, 1)
	w.meter.add(now, result.Hashed)

	if w.lastJob != nil && w.lastJob != oldest.job && w.lastJob.Void() {
		// The new job had the device to itself once it was queued and the last old range was out.
		arrived := oldest.job.Arrived()
		w.miner.tally.takeover(max(oldest.at.Sub(arrived), w.lastFinished.Sub(arrived)))
	}
	w.lastJob, w.lastFinished = oldest.job, now

	for _, nonce := range result.Candidates {
		w.miner.backlog <- candidate{oldest.grant, nonce, w.Device}
	}
	return nil
}
