package scrypt

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"adit/internal/algo/family"
	"adit/internal/work"
)

const timeOffset = 68

// A schedule is the family that raises scrypt-jane's factor with the header's time. Its least must be within the limit.
type schedule struct{ start, least, most uint32 }

// Yacoin is the family of plain scrypt-jane.
var Yacoin = schedule{1367991200, 4, 30}

// coinSchedules are under the tickers and names that other miners give them.
var coinSchedules = []struct {
	ticker, coin string
	schedule
}{
	{"yac", "yacoin", Yacoin},
	{"ybc", "ybcoin", schedule{1372386273, 4, 30}},
	{"zzc", "zzcoin", schedule{1375817223, 12, 30}},
	{"fec", "freecoin", schedule{1375801200, 6, 32}},
	{"onc", "onecoin", schedule{1371119462, 6, 30}},
	{"qqc", "qqcoin", schedule{1387769316, 4, 30}},
	{"gpl", "goldpressedlatinum", schedule{1377557832, 4, 30}},
	{"mrc", "microcoin", schedule{1389028879, 4, 30}},
	{"apc", "applecoin", schedule{1384720832, 4, 30}},
	{"cpr", "copperbars", schedule{1376184687, 4, 30}},
	{"cach", "cachecoin", schedule{1388949883, 4, 30}},
	{"utc", "ultracoin", schedule{1388361600, 4, 30}},
	{"vel", "velocitycoin", schedule{1387769316, 4, 30}},
	{"itc", "internetcoin", schedule{1388385602, 4, 30}},
	{"rad", "radioactivecoin", schedule{1389196388, 4, 30}},
	{"leo", "leocoin", schedule{1402845776, 4, 30}},
}

func (s schedule) factor(time uint32) uint32 {
	if time <= s.start {
		return s.least
	}
	age := time - s.start
	halvings := max(bits.Len32(age)-3, 0)
	factor := max(170*halvings+25*int(age>>halvings%4)-2320, 0) / 100
	return min(max(uint32(factor), s.least), s.most)
}

func (s schedule) Program(h work.Header) (family.Program, error) {
	if len(h.Bytes) != jane[0].HeaderSize {
		return nil, fmt.Errorf("a scrypt-jane header has %d bytes, not %d", jane[0].HeaderSize, len(h.Bytes))
	}
	time := binary.LittleEndian.Uint32(h.Bytes[timeOffset:])
	c, err := jane.at(s.factor(time))
	if err != nil {
		return nil, fmt.Errorf("at the header's time, %d: %w", time, err)
	}
	return c, nil
}

// Sample has a time before the schedule's start.
func (s schedule) Sample() work.Header {
	h := jane[s.least].Sample()
	clear(h.Bytes[timeOffset:][:4])
	return h
}

// ParseJane reads what follows "scrypt-jane:": a factor, a coin, or a schedule's three numbers.
func ParseJane(text string) (family.Family, error) {
	var tickers []string
	for _, known := range coinSchedules {
		if strings.EqualFold(text, known.ticker) || strings.EqualFold(text, known.coin) {
			return known.schedule, nil
		}
		tickers = append(tickers, known.ticker)
	}
	var numbers []uint32
	for field := range strings.SplitSeq(text, ",") {
		n, err := strconv.ParseUint(field, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("scrypt-jane takes a factor, START,MIN,MAX or one of %s, not %q", strings.Join(tickers, ", "), text)
		}
		numbers = append(numbers, uint32(n))
	}
	switch {
	case len(numbers) == 1:
		return jane.at(numbers[0])
	case len(numbers) != 3 || numbers[1] > numbers[2]:
		return nil, errors.New("a scrypt-jane schedule is START,MIN,MAX, with MIN no more than MAX")
	}
	if _, err := jane.at(numbers[1]); err != nil {
		return nil, err
	}
	return schedule{numbers[0], numbers[1], numbers[2]}, nil
}
