package algo

import (
	"slices"

	"adit/internal/algo/vectors"
)

// A KnownScan is a range of nonces with all those that meet a target, ascending, as another miner found them.
type KnownScan struct {
	Header       []byte
	First, Count uint32
	Target       Target
	Nonces       []uint32
}

// KnownScans lists the ranges on which a device proves itself before it mines. Most forms with a parameter have none.
func (a *Algorithm) KnownScans() (scans []KnownScan) {
	for _, row := range rowsOf(a, vectors.Scans, func(row vectors.Scan) []byte { return row.Header }) {
		target, err := ParseTarget(row.Target)
		if err != nil {
			panic(err) // the rows are a part of the program
		}
		scans = append(scans, KnownScan{row.Header, row.First, row.Count, target, row.Nonces})
	}
	return scans
}

// KnownHashes lists headers of this very form, with what other programs make of them.
func (a *Algorithm) KnownHashes() []vectors.Pow {
	if d := a.Dataset(); d != nil && d != knownDataset() {
		return nil
	}
	rows := rowsOf(a, vectors.Pows, func(row vectors.Pow) []byte { return row.Header })
	for _, block := range rowsOf(a, vectors.Blocks, func(row vectors.Block) []byte { return row.Header }) {
		rows = append(rows, block.Pow)
	}
	return rows
}

// rowsOf reads the rows that are hashed as this form hashes, under its own name and under its family's.
func rowsOf[Row any](a *Algorithm, read func(name string) []Row, header func(Row) []byte) (rows []Row) {
	owners := []*Algorithm{a}
	if i := slices.IndexFunc(algorithms, func(b *Algorithm) bool { return b.Name == a.family && b != a }); i >= 0 {
		owners = append(owners, algorithms[i])
	}
	for _, owner := range owners {
		for _, row := range read(owner.Name) {
			if form, err := owner.For(header(row)); err == nil && form.hashesLike(a) {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// KnownForms lists the algorithm, and then the other forms that its known answers take.
func (a *Algorithm) KnownForms() []*Algorithm {
	forms := []*Algorithm{a}
	add := func(header []byte) {
		if form, err := a.For(header); err == nil && !slices.ContainsFunc(forms, form.hashesLike) {
			forms = append(forms, form)
		}
	}
	for _, row := range vectors.Scans(a.Name) {
		add(row.Header)
	}
	for _, row := range vectors.Pows(a.Name) {
		add(row.Header)
	}
	return forms
}
