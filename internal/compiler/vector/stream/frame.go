package stream

// A frame is the memory below the register Base: constants, variables and spills. Its offsets are negative.
type frame struct {
	size      int32
	constants map[string]int32
	variables map[step]int32
	spare     map[int][]int32 // free spill slots, by size
}

// resumeAt is the offset of the word that says where the code goes on after it has returned, or else finished.
const (
	resumeAt = -8
	finished = -1
)

const cacheLine = 64

func newFrame() *frame {
	// A shuffle may read a whole vector from a narrower slot.
	return &frame{size: cacheLine, constants: map[string]int32{}, variables: map[step]int32{}, spare: map[int][]int32{}}
}

func (f *frame) reserve(size int) int32 {
	align := int32(min(size&-size, cacheLine))
	f.size = (f.size + int32(size) + align - 1) / align * align
	return -f.size
}

func (f *frame) constant(bytes []byte) Operand {
	if f.constants[string(bytes)] == 0 {
		f.constants[string(bytes)] = f.reserve(len(bytes))
	}
	return inFrame(f.constants[string(bytes)])
}

func (f *frame) variable(s step) int32 {
	if f.variables[s] == 0 {
		f.variables[s] = f.reserve(s.slotSize())
	}
	return f.variables[s]
}

// slotSize is the bytes that a node takes in memory: a general register is kept whole.
func (n *node) slotSize() int { return max(n.size, 8) }

func (f *frame) spillSlot(size int) int32 {
	spare := f.spare[size]
	if len(spare) == 0 {
		return f.reserve(size)
	}
	f.spare[size] = spare[:len(spare)-1]
	return spare[len(spare)-1]
}

// image is the frame with its constants in place.
func (f *frame) image() []byte {
	image := make([]byte, f.size)
	for bytes, offset := range f.constants {
		copy(image[f.size+offset:], bytes)
	}
	return image
}
