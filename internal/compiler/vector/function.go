package vector

// A Function is what one call from Go runs: a single routine, or those of an outer loop.
type Function struct {
	EntryPoint
	Routines []*Routine
}

// An EntryPoint says how to call a function.
type EntryPoint struct {
	Code  int // the function's offset in the code, which the encoder sets
	pool  int // the offset of its constants in the pool
	lanes int // that one call takes

	Trips, TripsPerCall  int // of an outer loop, or else 0
	records, RecordBytes int // where the pool has that loop's per-trip constants, and the size of one trip's
}

// maxCycles keeps a call to about 100 µs, because Go's scheduler cannot preempt it.
const maxCycles = 200_000

// cycles estimates the time for so many nonces of a function, or of one trip of an outer loop.
func (f *Function) cycles(lanes, vectorBytes int) (cycles int) {
	for _, r := range f.Routines {
		cycles += lanes / r.Lanes(vectorBytes) * r.cycles * max(r.Trips, 1)
	}
	return cycles
}

// layOut limits the work of one call, adds the function's constants to the pool, and gives each memory operand its offset.
func (k *Kernel) layOut(f *Function, rows map[int32]int) {
	var all, outsideInnerLoops [][]Inst
	for _, r := range f.Routines {
		all = append(all, r.Prologue, r.Epilogue, r.Body)
		outsideInnerLoops = append(outsideInnerLoops, r.Prologue, r.Epilogue)
		if r.Trips == 0 {
			outsideInnerLoops = append(outsideInnerLoops, r.Body)
		}
	}
	constants, vectorBytes := map[poolEntry]int{}, k.target.VectorBytes
	f.pool, _ = k.pool.addRecords(k.target.poolEntries(false, all...), 1, constants)
	f.lanes = k.lanes
	if f.Trips > 0 {
		f.records, f.RecordBytes = k.pool.addRecords(k.target.poolEntries(true, outsideInnerLoops...), f.Trips, constants)
		f.TripsPerCall = maxCycles/f.cycles(f.lanes, vectorBytes) + 1
	} else if k.lanes == Lanes {
		for f.lanes > f.Routines[0].Lanes(vectorBytes) && f.cycles(f.lanes, vectorBytes) > maxCycles {
			f.lanes /= 2
		}
	}
	for _, r := range f.Routines {
		k.frameSize = max(k.frameSize, r.SpillBytes+2*r.StateBytes)
		if r.Trips > 0 {
			r.Records, r.RecordBytes = k.pool.addRecords(k.target.poolEntries(true, r.Body), r.Trips, constants)
			r.Records -= f.pool
		}
		for _, code := range r.parts() {
			for i := range code {
				code[i].Offset = int32(k.target.offset(&code[i], r.Copies, rows, constants))
			}
		}
	}
}

func (t *Target) offset(in *Inst, copies int, rows map[int32]int, constants map[poolEntry]int) int {
	loc := in.Loc.IndexOperand()
	slot := int(loc.Slot) * t.VectorBytes
	switch loc.Area {
	case AreaPool:
		return constants[t.poolEntry(in)]
	case AreaRows:
		return rows[loc.row] + slot
	case AreaInputs, AreaOutputs:
		return int(loc.row)*4*Lanes + slot
	default: // in the frame
		return int(loc.row)*copies*t.VectorBytes + slot - t.FrameBias
	}
}
