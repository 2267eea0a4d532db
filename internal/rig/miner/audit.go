package miner

import (
	"fmt"
	"math"
	"sync"
	"time"

	"adit/internal/device"
)

// A dataset with a few wrong entries spoils only some hashes, and shares may be too rare to show it. So a device that
// has built one reports easier candidates too, just for the host to check.
const (
	auditInterval = 2 * time.Second // between a device's candidates, on average

	// So many wrong results among the last auditedResults condemn a dataset: in two minutes, if it spoils 5% of hashes.
	maxWrongResults = 3
	auditedResults  = 100

	// maxRebuilds are allowed within the faultWindow. One more drops the device.
	maxRebuilds = 3
)

// auditLimit is the limit at which a device of so many hashes a second yields enough candidates.
func auditLimit(rate float64) uint32 {
	if rate == 0 { // it is not known yet
		return 0
	}
	return uint32(min(device.NonceSpace/(rate*auditInterval.Seconds()), math.MaxUint32))
}

// An audit is the record of one build of a dataset on one device.
type audit struct {
	mu      sync.Mutex
	checked int
	wrong   []int // the numbers of the recent results that were
	verdict error
}

func (a *audit) record(valid bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.checked++
	if valid || a.verdict != nil {
		return
	}
	a.wrong = append(a.wrong, a.checked)
	for a.checked-a.wrong[0] >= auditedResults {
		a.wrong = a.wrong[1:]
	}
	if len(a.wrong) == maxWrongResults {
		a.verdict = device.WrongHash(fmt.Sprintf("%d of its last %d results were wrong", len(a.wrong), min(a.checked, auditedResults)))
	}
}

// err is an error once the dataset is condemned.
func (a *audit) err() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.verdict
}
