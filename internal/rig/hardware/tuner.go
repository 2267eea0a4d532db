package hardware

import (
	"fmt"
	"io"
	"slices"

	"adit/internal/device"
	"adit/internal/device/nvidia/nvml"
	"adit/internal/report"
	"adit/internal/rig/status"
)

// A Change is a value for one of a card's settings.
type Change struct {
	Setting nvml.Setting
	Value   int
	Percent bool // the value is a percentage of the card's default power limit
}

func (c Change) resolve(card status.Identity) Change {
	if c.Percent {
		return Change{Setting: c.Setting, Value: card.DefaultLimitMilliwatts / 100 * c.Value}
	}
	return c
}

func (c Change) amount() string {
	switch {
	case c.Setting == nvml.PowerLimit:
		return fmt.Sprintf("%g W", float64(c.Value)/1000)
	case c.Setting == nvml.CoreOffset || c.Setting == nvml.MemoryOffset:
		return fmt.Sprintf("%+d MHz", c.Value)
	case c.Value == nvml.Unlocked:
		return "automatic"
	}
	return fmt.Sprintf("%d MHz", c.Value)
}

// An undo is the change that takes another back.
type undo struct {
	Label, PCIAddress string
	Change
}

func (u undo) perform(card nvml.Card, log report.Log) {
	if err := card.Set(u.Setting, u.Value); err != nil {
		log.Errorf("%s: cannot put the %s back to %s: %v", u.Label, u.Setting, u.amount(), err)
	} else {
		log.Infof("%s: %s put back to %s", u.Label, u.Setting, u.amount())
	}
}

// A tuner changes one card's settings, and remembers how they were.
type tuner struct {
	card    nvml.Card
	journal io.Writer
	log     report.Log
	undos   []undo
}

func (t *tuner) apply(info device.Info, c Change) error {
	before, err := t.card.Get(c.Setting)
	if err != nil {
		return err
	}
	u := undo{info.Label(), info.PCIAddress, Change{Setting: c.Setting, Value: before}}
	entry{undo: u}.writeTo(t.journal) // first, since the process may be killed at any point
	if err := t.card.Set(c.Setting, c.Value); err != nil {
		entry{undo: u, Done: true}.writeTo(t.journal)
		return err
	}
	t.undos = append(t.undos, u)
	return nil
}

func (t *tuner) undoAll() {
	for _, u := range slices.Backward(t.undos) {
		u.perform(t.card, t.log)
		entry{undo: u, Done: true}.writeTo(t.journal)
	}
}
