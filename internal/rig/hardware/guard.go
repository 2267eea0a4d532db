package hardware

import (
	"encoding/json"
	"io"
	"slices"
	"sync"

	"adit/internal/device/nvidia/nvml"
	"adit/internal/report"
)

// An entry of the journal tells the guard that an undo is pending, or that it no longer is.
type entry struct {
	undo
	Done bool
}

// writeTo makes one write, so that the cards' goroutines can share the pipe.
func (e entry) writeTo(journal io.Writer) {
	_ = json.NewEncoder(journal).Encode(e) // without its guard the miner still undoes at an orderly exit
}

// Guard reads a monitor's journal to its end, and then performs the undos that are still pending. It runs in a process
// of its own, since a miner that is killed or crashes can undo nothing.
func Guard(journal io.Reader, open func() (nvml.Library, error), log report.Log) error {
	// NVML starts slowly, and the undos must finish before a restarted miner sets the cards again.
	library, err := open()
	if err != nil {
		return err
	}
	var pending []undo
	for entries := json.NewDecoder(journal); ; {
		var e entry
		if entries.Decode(&e) != nil {
			break
		}
		if e.Done {
			pending = slices.DeleteFunc(pending, func(u undo) bool { return u == e.undo })
		} else {
			pending = append(pending, e.undo)
		}
	}
	var undoing sync.WaitGroup // concurrently, as a card may hang
	for _, u := range pending {
		undoing.Go(func() {
			if card, err := library.Card(u.PCIAddress); err != nil {
				log.Errorf("%s: cannot put the %s back: %v", u.Label, u.Setting, err)
			} else {
				u.perform(card, log)
			}
		})
	}
	undoing.Wait()
	return nil
}
