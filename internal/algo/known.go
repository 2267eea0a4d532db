package algo

import (
	"cmp"
	"slices"

	"adit/internal/algo/family"
	"adit/internal/algo/vectors"
	"adit/internal/work"
)

// Answers are what other programs have made of some headers. A device must agree with them before it mines.
type Answers struct {
	Scans  []KnownScan
	Hashes []KnownHash
}

// A KnownScan is a range of nonces with all those that meet a target, ascending.
type KnownScan struct {
	Header       work.Header
	First, Count uint32
	Target       work.Target
	Nonces       []uint32
}

// A KnownHash is a header, with its proof if it needs one, and its hash.
type KnownHash struct {
	Header work.Header
	Hash   [32]byte
}

// Answers lists those under the algorithm's name. Any dataset in them is the sample's.
func (a *Algorithm) Answers() (known Answers) {
	sample := a.Sample()
	header := func(bytes []byte) work.Header { return work.Header{Bytes: bytes, Dataset: sample.Dataset} }
	for _, row := range vectors.Scans(a.Name) {
		target, err := work.ParseTarget(row.Target)
		if err != nil {
			panic(err) // the rows are a part of the program
		}
		known.Scans = append(known.Scans, KnownScan{header(row.Header), row.First, row.Count, target, row.Nonces})
	}
	for _, row := range vectors.Pows(a.Name) {
		known.Hashes = append(known.Hashes, KnownHash{header(row.Header), row.Hash})
	}
	for _, row := range vectors.Blocks(a.Name) {
		known.Hashes = append(known.Hashes, KnownHash{header(row.Header), row.Hash})
	}
	return known
}

// AnswersOf lists the answers that this very program must give. Most programs that a parameter picks have none.
func AnswersOf(p family.Program) (known Answers) {
	for _, name := range slices.Compact([]string{p.Info().Name, p.Info().Vectors}) {
		a, err := Lookup(name)
		if err != nil {
			continue
		}
		other := func(h work.Header) bool {
			q, err := a.Program(h)
			return err != nil || q != p
		}
		all := a.Answers()
		known.Scans = append(known.Scans, slices.DeleteFunc(all.Scans, func(s KnownScan) bool { return other(s.Header) })...)
		known.Hashes = append(known.Hashes, slices.DeleteFunc(all.Hashes, func(h KnownHash) bool { return other(h.Header) })...)
	}
	return known
}

// KnownPrograms lists the algorithm's usual program, and then the others that its made-up known answers take.
func (a *Algorithm) KnownPrograms() []family.Program {
	programs := []family.Program{a.Usual()}
	add := func(header []byte) {
		if p, err := a.Program(work.Header{Bytes: header}); err == nil && !slices.Contains(programs, p) {
			programs = append(programs, p)
		}
	}
	for _, row := range vectors.Scans(a.Name) {
		add(row.Header)
	}
	for _, row := range vectors.Pows(a.Name) {
		add(row.Header)
	}
	return programs
}

// LowestHashes lists a few known hashes of a generated family, which all read the smallest dataset that has any.
func (a *Algorithm) LowestHashes() (known []KnownHash) {
	const most = 3 // each may need a program of its own
	rows := vectors.DatasetPows(a.Name)
	slices.SortStableFunc(rows, func(x, y vectors.DatasetPow) int { return cmp.Compare(x.Height, y.Height) })
	dataset := func(h work.Header) string { return GeneratedDataset(a.Usual(), h).Recipe.Name }
	for _, row := range rows[:min(most, len(rows))] {
		h := work.Header{Bytes: row.Header, Height: row.Height}
		if len(known) == 0 || dataset(h) == dataset(known[0].Header) {
			known = append(known, KnownHash{h, row.Hash})
		}
	}
	return known
}
