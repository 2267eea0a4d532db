package algo

import "adit/internal/vectors"

// A KnownScan is a range of nonces with all those that meet a target, ascending, as another miner found them.
type KnownScan struct {
	Header       []byte
	First, Count uint32
	Target       Target
	Nonces       []uint32
}

// KnownScans lists the ranges on which a device proves itself before it mines.
func (a *Algorithm) KnownScans() (scans []KnownScan) {
	for _, row := range vectors.Scans(a.Name) {
		target, err := ParseTarget(row.Target)
		if err != nil {
			panic(err) // the rows are a part of the program
		}
		scans = append(scans, KnownScan{row.Header, row.First, row.Count, target, row.Nonces})
	}
	return scans
}
