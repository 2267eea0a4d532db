package ptx

// dot adds to a sum the bytes of a word, each times its byte of weights. kind is "u32" or "s32", for their sign. Where
// dp4a is slow, each half of the word that has any weight takes a dp2a.
func (kw *kernelWriter) dot(kind string, word Operand, weights uint64, sum Operand) Operand {
	if !kw.target.SlowDot {
		return kw.Op("dp4a.u32."+kind, word, Number(weights), sum)
	}
	widen := func(weight uint64) uint64 {
		if kind == "s32" {
			return uint64(uint16(int8(weight)))
		}
		return weight & 0xff
	}
	for i, half := range []string{"lo", "hi"} {
		if pair := weights >> (16 * i) & 0xffff; pair != 0 {
			sum = kw.Op("dp2a."+half+"."+kind+".u32", Number(widen(pair)|widen(pair>>8)<<16), word, sum)
		}
	}
	return sum
}
