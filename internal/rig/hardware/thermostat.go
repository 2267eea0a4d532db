package hardware

import (
	"fmt"

	"adit/internal/report"
)

// A thermostat pauses one card while it is too hot.
type thermostat struct {
	gpu         GPU
	max, resume float64
	log         report.Log
	paused      bool
	unreadable  bool // at the last reading
}

// observe takes a reading. Without one nothing changes, so a card that was too hot stays paused.
func (t *thermostat) observe(celsius *int) {
	if t.max == 0 {
		return
	}
	label := t.gpu.Info.Label()
	switch {
	case celsius == nil:
		if !t.unreadable {
			t.log.Warnf("%s: its temperature cannot be read, so --max-temp is not enforced", label)
		}
	case !t.paused && float64(*celsius) > t.max:
		t.paused = true
		t.gpu.SetPaused(fmt.Sprintf("reached %d C, above --max-temp %g; resumes at %g C", *celsius, t.max, t.resume))
		t.log.Warnf("%s: temperature too high (%d C), paused until it is %g C", label, *celsius, t.resume)
	case t.paused && float64(*celsius) <= t.resume:
		t.paused = false
		t.gpu.SetPaused("")
		t.log.Infof("%s: cooled to %d C, mining again", label, *celsius)
	}
	t.unreadable = celsius == nil
}
