package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"adit/internal/compiler/ir"
	"adit/internal/device"
	"adit/internal/device/nvidia/cuda"
)

// keptDatasets are the present one, the next, and the last for a reorganisation or a backup pool, as far as they fit.
const keptDatasets = 3

// A dataset is one in the card's memory.
type dataset struct {
	// It is known by its recipe's name, or else by the host's copy. A recipe is not kept, since it holds on to its source.
	name   string
	copyOf *ir.Dataset

	address cuda.Address
	build   *build // until it is complete
}

func (held *dataset) is(d *ir.Dataset) bool {
	return held.copyOf == d || d.Recipe != nil && held.name == d.Recipe.Name
}

// use returns the address of a dataset, which it first copies to the card or makes there if need be.
func (c *cardContext) use(d *ir.Dataset) (cuda.Address, error) {
	if d == nil {
		return 0, nil
	}
	held, err := c.find(d, 0)
	if err == nil && held.build != nil {
		err = c.finishBuild(held)
	}
	if err != nil {
		return 0, err
	}
	if last := len(c.datasets) - 1; c.datasets[last] != held {
		c.datasets = append(slices.DeleteFunc(c.datasets, func(other *dataset) bool { return other == held }), held)
	}
	return held.address, nil
}

// find looks a dataset up, or else begins it. To make room it frees any but so many of those that were used last.
func (c *cardContext) find(d *ir.Dataset, spared int) (*dataset, error) {
	if i := slices.IndexFunc(c.datasets, func(held *dataset) bool { return held.is(d) }); i >= 0 {
		return c.datasets[i], nil
	}
	name, needed, keep := "the dataset", d.Bytes(), 0 // one that came with a job never comes back
	if d.Recipe != nil {
		name, keep = d.Recipe.Name, keptDatasets-1
		if source := d.Light(); source != nil {
			needed += source.Bytes()
		}
	}
	for ; ; keep = len(c.datasets) - 1 {
		if err := c.dropDatasets(keep); err != nil {
			return nil, err
		}
		free, err := c.FreeBytes()
		if err != nil {
			return nil, err
		}
		if free >= needed+driverBytes {
			return c.begin(d, spared)
		}
		if len(c.datasets) <= spared {
			return nil, fmt.Errorf("%w: %s needs %d MiB of the card's memory, and %d MiB are free", device.ErrTooSmall, name, (needed+driverBytes)>>20, free>>20)
		}
	}
}

// driverBytes are left for loading kernels.
const driverBytes = 32 << 20

func (c *cardContext) begin(d *ir.Dataset, spared int) (held *dataset, err error) {
	if d.Recipe == nil {
		held = &dataset{copyOf: d}
		held.address, err = c.upload(d.Words)
	} else {
		held = &dataset{name: d.Recipe.Name}
		if held.address, err = c.Allocate(int(d.Bytes() / 4)); err == nil {
			held.build, err = c.newBuild(d)
		}
	}
	if err != nil { // it may have leaked memory
		return nil, errors.Join(err, c.Close())
	}
	c.datasets = slices.Insert(c.datasets, len(c.datasets)-spared, held)
	return held, nil
}

func (c *cardContext) upload(words []uint32) (cuda.Address, error) {
	address, err := c.Allocate(len(words))
	if err != nil {
		return 0, err
	}
	return address, c.Write(address, words)
}

// dropDatasets frees all but so many of those that were used last. The kernels that may read them run to their end first.
func (c *cardContext) dropDatasets(keep int) error {
	for len(c.datasets) > keep {
		oldest := c.datasets[0]
		c.datasets = slices.Delete(c.datasets, 0, 1)
		if err := cmp.Or(each(c.streams, c.Wait), c.endBuild(oldest), c.Free(oldest.address)); err != nil {
			return err
		}
	}
	return nil
}
