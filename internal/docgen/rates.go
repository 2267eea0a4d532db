package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
)

// A rate is a line of adit bench --json, with what it is compared to. A figure that is unknown is 0.
type rate struct {
	Algorithm string  `json:"algo"`
	Hashes    float64 `json:"hashes_per_second"`
	Watts     float64 `json:"watts"`
	Dataset   *struct {
		Bytes float64 `json:"bytes"`
	} `json:"dataset"`

	peer, ceiling float64
}

func (r rate) ratio() float64 { return r.Hashes / r.peer }

type rates []rate

// readRates sorts them by name.
func readRates(root fs.FS) (all rates, err error) {
	recorded, err := fs.ReadFile(root, "docs/data/h100.jsonl")
	if err != nil {
		return nil, err
	}
	peers, err := fs.ReadFile(root, "docs/data/h100-peers.csv")
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(peers)).ReadAll()
	if err != nil {
		return nil, err
	}
	for line := range bytes.Lines(recorded) {
		var r rate
		var peerErr, ceilingErr error
		err := json.Unmarshal(line, &r)
		if i := slices.IndexFunc(rows, func(row []string) bool { return row[0] == r.Algorithm }); i >= 0 {
			r.peer, peerErr = strconv.ParseFloat(rows[i][1], 64)
			r.ceiling, ceilingErr = strconv.ParseFloat(rows[i][2], 64)
		}
		if err := cmp.Or(err, peerErr, ceilingErr); err != nil {
			return nil, fmt.Errorf("%s: %w", bytes.TrimSpace(line), err)
		}
		all = append(all, r)
	}
	slices.SortFunc(all, func(a, b rate) int { return cmp.Compare(a.Algorithm, b.Algorithm) })
	return all, nil
}

// named picks some, in this order. Each must have a peer.
func (all rates) named(names ...string) (picked rates, err error) {
	for _, name := range names {
		i := slices.IndexFunc(all, func(r rate) bool { return r.Algorithm == name && r.peer > 0 })
		if i < 0 {
			return nil, fmt.Errorf("no rates of %s and its peer are recorded", name)
		}
		picked = append(picked, all[i])
	}
	return picked, nil
}

// meanRatio is the geometric mean over those that have a peer.
func (all rates) meanRatio() float64 {
	var sum, count float64
	for _, r := range all {
		if r.peer > 0 {
			sum, count = sum+math.Log(r.ratio()), count+1
		}
	}
	return math.Exp(sum / count)
}
