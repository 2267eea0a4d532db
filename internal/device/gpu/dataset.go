package gpu

import "adit/internal/compiler/ir"

// A dataset is the card's copy of the one that its ranges read.
type dataset struct {
	buffer
	held *ir.Dataset
}

// upload copies a dataset to the card, unless it is there. Ranges that read the old one run to their end first.
func (s *searcher) upload(d *ir.Dataset) error {
	if d == nil || d == s.ctx.dataset.held {
		return nil
	}
	for _, other := range s.busy {
		if err := s.ctx.Wait(other.stream); err != nil {
			return err
		}
	}
	onCard := &s.ctx.dataset
	onCard.held = nil // the context may outlive a failed copy
	if err := onCard.reserve(s.ctx.Context, len(d.Words)); err != nil {
		return err
	}
	if err := s.ctx.Write(onCard.address, d.Words); err != nil {
		return err
	}
	onCard.held = d
	return nil
}

// dropDataset makes room for a program that needs the memory.
func (c *cardContext) dropDataset() error {
	if c.dataset.words == 0 {
		return nil
	}
	address := c.dataset.address
	c.dataset = dataset{}
	return c.Free(address)
}
