package cudatest

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A module is parsed PTX. Registers, numbers and symbols all get a slot in one table, in order of appearance.
type module struct {
	target, maxThreads, parameterBytes int

	constants []uint32
	code      []instruction
	slots     map[string]int
	initial   []uint64 // by slot: a number's value
	labels    map[string]int
}

type instruction struct {
	name     string
	compute  operation // nil if it is not arithmetic
	guard    int       // the predicate's slot, or -1
	label    string    // of a branch
	operands []int     // in the order of the text, with vectors spread out and an address as its base
	offsets  []uint64  // of the addresses
	vector   bool      // the first operand is a vector
	uniform  bool      // a branch that must not split a warp
}

var (
	headPattern = regexp.MustCompile(`(?s)\.target sm_(\d+).*constants\[\] = \{(.*?)\};.*\.entry (\w+)\(.*?\[(\d+)\]\) \.maxntid (\d+)`)
	separators  = strings.NewReplacer(",", " ", "{", " ", "}", " ", "]", " ", ";", " ")
)

func parse(text, entry string) (*module, error) {
	before, body, _ := strings.Cut(strings.TrimSuffix(text, "}\n"), " {\n")
	head := headPattern.FindStringSubmatch(before)
	if head == nil || head[3] != entry {
		return nil, fmt.Errorf("no kernel is named %s", entry)
	}
	m := &module{slots: map[string]int{}, labels: map[string]int{}}
	if _, err := fmt.Sscan(head[1]+" "+head[4]+" "+head[5], &m.target, &m.parameterBytes, &m.maxThreads); err != nil {
		return nil, err
	}
	for field := range strings.FieldsSeq(separators.Replace(head[2])) {
		c, err := strconv.ParseUint(field, 10, 32)
		if err != nil {
			return nil, err
		}
		m.constants = append(m.constants, uint32(c))
	}
	for line := range strings.Lines(body) {
		if err := m.parseLine(strings.TrimSpace(line)); err != nil {
			return nil, fmt.Errorf("%q: %w", line, err)
		}
	}
	return m, nil
}

func (m *module) parseLine(line string) error {
	if label, ok := strings.CutSuffix(line, ":"); ok {
		// Lanes stop before a label, so that those which jumped to it can join them.
		m.code = append(m.code, instruction{name: "label"})
		m.labels[label] = len(m.code)
		return nil
	}
	if strings.HasPrefix(line, ".") {
		return nil
	}
	in := instruction{guard: -1}
	if line[0] == '@' {
		guard, rest, _ := strings.Cut(line[1:], " ")
		in.guard, line = m.slot(guard), rest
	}
	fields := strings.Fields(separators.Replace(line))
	in.name, in.vector = fields[0], strings.HasPrefix(line, fields[0]+" {")
	if in.name == "bra.uni" {
		in.name, in.uniform = "bra", true
	}
	in.compute = arithmetic[in.name]
	for _, field := range fields[1:] {
		if address, ok := strings.CutPrefix(field, "["); ok {
			base, digits, _ := strings.Cut(address, "+")
			offset, err := strconv.ParseUint(digits, 10, 31)
			if err != nil {
				return err
			}
			field, in.offsets = base, append(in.offsets, offset)
		}
		if in.name == "bra" {
			in.label = field
		} else {
			in.operands = append(in.operands, m.slot(field))
		}
	}
	m.code = append(m.code, in)
	return nil
}

func (m *module) slot(name string) int {
	if _, ok := m.slots[name]; !ok {
		value := uint64(unwritten)
		if float, ok := strings.CutPrefix(name, "0f"); ok {
			value, _ = strconv.ParseUint(float, 16, 32)
		} else if name[0] != '%' {
			value, _ = strconv.ParseUint(name, 10, 64) // ptxas refuses what is neither a number nor a symbol
		}
		m.slots[name], m.initial = len(m.slots), append(m.initial, value)
	}
	return m.slots[name]
}
