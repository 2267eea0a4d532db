// Package profit says which of a yiimp pool's algorithms pays most on some devices, and when to move to another. It
// knows no network, device or clock. Money is in BTC a day.
package profit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"

	"adit/internal/algo"
)

// A real page has about a hundred entries, of 500 bytes each.
const (
	maxPageBytes = 1 << 20
	maxEntries   = 1000
)

// A Page is what a pool's /api/status offers.
type Page struct {
	Quotes []Quote // by name
	// Unknown counts the entries for algorithms that adit lacks. The others that cannot be used have a Fault each.
	Unknown int
	Faults  []string
}

// A Quote is one algorithm of a pool. Its prices are for one hash a second, after the pool's fee.
type Quote struct {
	Name      string // as the pool spells it, which is fit for a label of a host's name
	Algorithm *algo.Algorithm
	Port      int

	Estimate     float64 // now
	MeanEstimate float64 // over the last 24 hours
	Paid         float64 // by the blocks of the last 24 hours
}

// An entry is as actionStatus in yiimp's ApiController.php writes it. Its prices are for Factor MH/s.
type entry struct {
	Port         number `json:"port"`
	FeePercent   number `json:"fees"`
	Factor       number `json:"mbtc_mh_factor"`
	Estimate     number `json:"estimate_current"` // BTC a day, less the fee
	MeanEstimate number `json:"estimate_last24h"` // the same
	Paid         number `json:"actual_last24h"`   // mBTC a day, before the fee
}

// A number may be in quotes, and is 0 if it is null or empty.
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	const most = 1e12 // far past any price, and no product of these overflows
	digits := string(bytes.Trim(text, `"`))
	if digits == "" || digits == "null" {
		return nil
	}
	x, err := strconv.ParseFloat(digits, 64)
	if err != nil || math.IsNaN(x) || x < 0 || x > most {
		return errors.New("not a number from 0 to 10^12")
	}
	*n = number(x)
	return nil
}

// hostLabel has no dot, colon, slash or @, so a name cannot lead away from the user's host.
var hostLabel = regexp.MustCompile(`^[A-Za-z0-9]+([-_][A-Za-z0-9]+)*$`)

// ReadPage reads a reply. Its errors and faults quote nothing of it but the names of known algorithms.
func ReadPage(reply io.Reader) (page Page, _ error) {
	text, err := io.ReadAll(io.LimitReader(reply, maxPageBytes+1))
	var entries map[string]json.RawMessage
	switch {
	case err != nil:
		return page, err
	case len(text) > maxPageBytes:
		return page, fmt.Errorf("the reply is over %d MiB", maxPageBytes>>20)
	case len(bytes.TrimSpace(text)) == 0:
		return page, errors.New("the reply is empty, as yiimp's is when one address asks twice in 10 s")
	case json.Unmarshal(text, &entries) != nil:
		return page, errors.New("the reply is not the JSON object of a yiimp pool's /api/status")
	case len(entries) > maxEntries:
		return page, fmt.Errorf("the reply has over %d entries", maxEntries)
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		a, err := algo.Lookup(name)
		if err != nil || !hostLabel.MatchString(name) {
			page.Unknown++
		} else if q, err := readQuote(entries[name]); err != nil {
			page.Faults = append(page.Faults, fmt.Sprintf("%s %v", name, err))
		} else {
			q.Name, q.Algorithm = name, a
			page.Quotes = append(page.Quotes, q)
		}
	}
	switch {
	case len(page.Quotes) > 0:
		return page, nil
	case len(page.Faults) > 0:
		return page, fmt.Errorf("no entry can be used: %s", page.Faults[0])
	}
	return page, errors.New("the reply names no algorithm that adit has")
}

func readQuote(text json.RawMessage) (Quote, error) {
	const leastFactor = 1e-9
	var e entry
	switch err := json.Unmarshal(text, &e); {
	case err != nil || e.FeePercent > 100:
		return Quote{}, errors.New("is malformed")
	case e.Port < 1 || e.Port > math.MaxUint16 || e.Port != number(int(e.Port)):
		return Quote{}, errors.New("has no port")
	case e.Factor < leastFactor: // pools priced some algorithms by the GH/s or the kH/s before they said so
		return Quote{}, errors.New("has no mbtc_mh_factor, so its unit is unknown")
	}
	unit := e.Factor * 1e6
	return Quote{
		Port: int(e.Port), Estimate: float64(e.Estimate / unit), MeanEstimate: float64(e.MeanEstimate / unit),
		Paid: float64(e.Paid / 1000 * (1 - e.FeePercent/100) / unit),
	}, nil
}
