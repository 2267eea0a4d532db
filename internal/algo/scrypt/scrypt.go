package algo

import (
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"adit/internal/algo/hash"
)

// maxFactor bounds the memory and the time of checking a share, whatever a user or a job asks for. A factor F stands
// for N = 2^(F+1) cells of 128 bytes.
const maxFactor = 22

// scryptForms has a form of scrypt with r = p = 1 for each factor.
type scryptForms [maxFactor + 1]*Algorithm

var (
	scryptByFactor = newScryptForms("scrypt", hash.PRF{Hash: hash.SHA256, BlockSize: 64}, hash.Salsa(8)) // RFC 7914
	janeByFactor   = newScryptForms("scrypt-jane", hash.PRF{Hash: hash.Keccak512, BlockSize: 72}, hash.ChaCha(8))
)

func newScryptForms(family string, prf hash.PRF, core hash.Core) (forms scryptForms) {
	expand, shrink := derive("pbkdf2", prf.PBKDF2, 128), derive("pbkdf2", prf.PBKDF2, 32)
	for factor := range forms {
		forms[factor] = &Algorithm{
			Name: fmt.Sprint(family, ":", factor), family: family, DifficultyFactor: 65536, Slow: factor > 12,
			Steps: chain(expand, stage("romix", hash.ROMix(2<<factor, core)), shrink),
		}
	}
	declare(forms[:])
	return forms
}

// named is a copy of a form, under the name by which it is listed.
func named(name string, form *Algorithm) *Algorithm {
	a := *form
	a.Name = name
	return &a
}

func (forms *scryptForms) at(factor uint32) (*Algorithm, error) {
	if factor > maxFactor {
		return nil, fmt.Errorf("%s with factor %d is past the limit of %d, at which each hash takes %d MiB",
			forms[0].family, factor, maxFactor, 128*2<<maxFactor>>20)
	}
	return forms[factor], nil
}

func (forms *scryptForms) parse(text string) (*Algorithm, error) {
	factor, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return nil, fmt.Errorf("%s:F takes a factor from 0 to %d, for N = 2^(F+1), not %q", forms[0].family, maxFactor, text)
	}
	return forms.at(uint32(factor))
}

// A schedule raises scrypt-jane's factor with the header's time.
type schedule struct{ start, least, most uint32 }

var yacoin = schedule{1367991200, 4, 30}

// coinSchedules are under the tickers and names that other miners give them.
var coinSchedules = []struct {
	ticker, coin string
	schedule
}{
	{"yac", "yacoin", yacoin},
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

// algorithm has the steps of the least factor, which must be within the limit.
func (s schedule) algorithm(name string) *Algorithm {
	a := named(name, janeByFactor[s.least])
	a.formOf = func(header []byte) (*Algorithm, error) {
		if err := a.CheckSize(header); err != nil {
			return nil, err
		}
		form, err := janeByFactor.at(s.factor(headerTime(header)))
		if err != nil {
			return nil, fmt.Errorf("at the header's time, %d: %w", headerTime(header), err)
		}
		return form, nil
	}
	return a
}

// parseJane reads what follows "scrypt-jane:": a factor, a coin, or a schedule's three numbers.
func parseJane(text string) (*Algorithm, error) {
	name := "scrypt-jane:" + text
	var tickers []string
	for _, known := range coinSchedules {
		if text == known.ticker || text == known.coin {
			return known.algorithm(name), nil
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
		return janeByFactor.at(numbers[0])
	case len(numbers) != 3 || numbers[1] > numbers[2]:
		return nil, errors.New("a scrypt-jane schedule is START,MIN,MAX, with MIN no more than MAX")
	}
	if _, err := janeByFactor.at(numbers[1]); err != nil {
		return nil, err
	}
	return schedule{numbers[0], numbers[1], numbers[2]}.algorithm(name), nil
}
