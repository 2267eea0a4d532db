package devicetest

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"adit/internal/algo/family"
	"adit/internal/device"
	"adit/internal/work"
)

// Datasets are a Fake's, with what it takes to get them and their programs. A nil one takes nothing.
type Datasets struct {
	Room    uint64        // for one dataset; 0 is any
	Ahead   bool          // there is room for the next too
	Build   time.Duration // of a dataset
	Compile time.Duration // of a program, once
	Load    time.Duration // of a compiled one

	mu       sync.Mutex
	compiled []family.Program
	held     []string
	built    []string
	prepared []uint64
}

// Built lists every dataset that it has built, in order.
func (d *Datasets) Built() []string { return snapshot(d, &d.built) }

// Prepared lists the height of each call of Prepare.
func (d *Datasets) Prepared() []uint64 { return snapshot(d, &d.prepared) }

func snapshot[T any](d *Datasets, list *[]T) []T {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(*list)
}

func add[T any](d *Datasets, list *[]T, item T) {
	d.mu.Lock()
	defer d.mu.Unlock()
	*list = append(*list, item)
}

func (d *Datasets) compile(p family.Program) {
	if !slices.Contains(snapshot(d, &d.compiled), p) {
		time.Sleep(d.Compile)
		add(d, &d.compiled, p)
	}
}

func (d *Datasets) load(p family.Program) {
	if d != nil {
		d.compile(p)
		time.Sleep(d.Load)
	}
}

func (d *Datasets) use(dataset device.Dataset) error {
	switch {
	case d == nil || dataset.Name == "" || slices.Contains(snapshot(d, &d.held), dataset.Name):
		return nil
	case d.Room > 0 && dataset.Bytes > d.Room:
		return fmt.Errorf("%w: %s needs %d MiB", device.ErrTooSmall, dataset.Name, dataset.Bytes>>20)
	}
	time.Sleep(d.Build)
	add(d, &d.held, dataset.Name)
	add(d, &d.built, dataset.Name)
	return nil
}

func (d *Datasets) prepare(p family.Program, h work.Header) {
	if d == nil {
		return
	}
	add(d, &d.prepared, h.Height)
	d.compile(p)
	if d.Ahead {
		_ = d.use(device.DatasetOf(p, h))
	}
}

func (d *Datasets) reset() {
	if d != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.held = nil
	}
}
