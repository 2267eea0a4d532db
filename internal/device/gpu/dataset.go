package gpu

import "adit/internal/compiler/ir"

// A dataset is the card's copy of the one that its ranges read.
type dataset struct {
	buffer
	held *ir.Dataset
}

// hold copies a dataset to the card, unless it is there. Ranges that read the old one run to their end first.
func (s *searcher) hold(d *ir.Dataset) error {
	if d == s.dataset.held {
		return nil
	}
	for _, other := range s.busy {
		if err := s.ctx.Wait(other.stream); err != nil {
			return err
		}
	}
	if err := s.dataset.reserve(s.ctx, len(d.Words)); err != nil {
		return err
	}
	s.dataset.held = d
	return s.ctx.Write(s.dataset.address, d.Words)
}
