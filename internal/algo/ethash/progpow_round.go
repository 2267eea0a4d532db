package ethash

import (
	"encoding/binary"
	"slices"

	"adit/internal/algo/family"
	"adit/internal/compiler/ir"
)

// mostDraws is more random numbers than any coin's program takes.
const mostDraws = 256

// draws takes a period to the numbers that make its program.
var draws = family.NewRoutine(8, func(_ *ir.Builder, period []ir.Byte) (numbers []ir.Byte) {
	halves := ir.Regroup[ir.U32](period...)
	random := newKISS99(halves[0], halves[1], halves[0], halves[1])
	for range mostDraws {
		numbers = append(numbers, ir.Regroup[ir.Byte](random.next())...)
	}
	return numbers
})

// round is a period's random program, which every lane runs in every round.
func (p progPoW) round(period uint64) func(state, entry []ir.U32) []ir.U32 {
	numbers := draws.Interpret(binary.LittleEndian.AppendUint64(nil, period))
	return func(state, entry []ir.U32) []ir.U32 {
		rest := numbers
		random := func() uint32 {
			x := binary.LittleEndian.Uint32(rest)
			rest = rest[4:]
			return x
		}
		destination, source := p.shuffledRegisters(random)
		mix, registers := slices.Clone(state), uint32(p.registers)
		for i := range max(p.cacheReads, p.mathSteps) {
			if i < p.cacheReads {
				merge(&mix[destination()], ir.FetchHead(mix[source()], headWords), random())
			}
			if i < p.mathSteps {
				pair := random() % (registers * (registers - 1))
				a, b := pair%registers, pair/registers
				if b >= a {
					b++
				}
				result := randomMath(mix[a], mix[b], (random()%mathOperations+p.mathShift)%mathOperations)
				merge(&mix[destination()], result, random())
			}
		}
		merge(&mix[0], entry[0], random()) // the next index
		for _, x := range entry[1:] {
			merge(&mix[destination()], x, random())
		}
		return mix
	}
}

// shuffledRegisters gives two endless sequences, each of which goes round all registers in a random order.
func (p progPoW) shuffledRegisters(random func() uint32) (destination, source func() int) {
	var orders [2][]int
	for i := range p.registers {
		orders[0], orders[1] = append(orders[0], i), append(orders[1], i)
	}
	for n := uint32(p.registers); n > 1; n-- {
		for _, order := range orders {
			other := random() % n
			order[n-1], order[other] = order[other], order[n-1]
		}
	}
	cycle := func(order []int) func() int {
		taken := 0
		return func() int {
			taken++
			return order[(taken-1)%len(order)]
		}
	}
	return cycle(orders[0]), cycle(orders[1])
}

// merge takes x into a register in a way that keeps the register's entropy.
func merge(register *ir.U32, x ir.U32, selector uint32) {
	a, by := *register, int(selector>>16%31+1)
	switch selector % 4 {
	case 0:
		*register = a.Mul(a.Const(33)).Add(x)
	case 1:
		*register = a.Xor(x).Mul(a.Const(33))
	case 2:
		*register = a.RotL(by).Xor(x)
	default:
		*register = a.RotR(by).Xor(x)
	}
}

const mathOperations = 11

func randomMath(a, b ir.U32, operation uint32) ir.U32 {
	switch operation {
	case 0:
		return a.Add(b)
	case 1:
		return a.Mul(b)
	case 2:
		return a.MulHigh(b)
	case 3:
		return a.Min(b)
	case 4:
		return a.RotLBy(b)
	case 5:
		return a.RotLBy(b.Const(0).Sub(b))
	case 6:
		return a.And(b)
	case 7:
		return a.Or(b)
	case 8:
		return a.Xor(b)
	case 9:
		return a.LeadingZeros().Add(b.LeadingZeros())
	default:
		return a.OnesCount().Add(b.OnesCount())
	}
}
