package hardware

import (
	"encoding/json"
	"io"
	"slices"
	"sync"

	"adit/internal/device/nvidia/nvml"
	"adit/internal/report"
)

// An entry tells the guard that an undo is owed, or no longer.
type entry struct {
	undo
	Settled bool
}

// A journal is the miner's end of the pipe to the guard, if there is one.
type journal struct {
	mu sync.Mutex
	w  io.Writer
}

func (j *journal) write(e entry) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.w != nil {
		_ = json.NewEncoder(j.w).Encode(e) // without its guard the miner still undoes at an orderly exit
	}
}

// Guard reads a monitor's journal to its end, and then performs the undos that are still owed. It runs in a process
// of its own, since a miner that is killed or crashes can undo nothing.
func Guard(journal io.Reader, open func() (nvml.Library, error), log report.Log) error {
	// Opened beforehand, so as to be done before a supervisor's next miner sets the cards again.
	library, err := open()
	if err != nil {
		return err
	}
	var owed []undo
	for entries := json.NewDecoder(journal); ; {
		var e entry
		if entries.Decode(&e) != nil {
			break
		}
		if e.Settled {
			owed = slices.DeleteFunc(owed, func(u undo) bool { return u == e.undo })
		} else {
			owed = append(owed, e.undo)
		}
	}
	var undoing sync.WaitGroup // side by side, as a card may hang
	for _, u := range owed {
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
