package wildkeccak

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"adit/internal/compiler/ir"
)

// UnknownSize is the size of a stream that has not stated one.
const UnknownSize = -1

const maxBytes = ir.MaxEntries * ir.EntryBytes

var errTooLarge = fmt.Errorf("the scratchpad is past the limit of %d entries, just under 2 GiB", ir.MaxEntries)

// fileHeader begins the file that Boolberry's node exports and that ccminer keeps. It is packed and little-endian.
type fileHeader struct {
	Tip     Block
	History [maxHistory]step // oldest first; those not in use are zero
	Lanes   uint64           // of 64 bits each, in the entries that follow
}

const headerSize = 40 + maxHistory*48 + 8

// plausible tells a header from bare entries, which look random.
func (h fileHeader) plausible() bool {
	const huge = 1 << 40
	return h.Tip.Height < huge && h.Lanes > 0 && h.Lanes < huge
}

// Read takes a file in ccminer's format, or one of bare entries, whose block is then unknown. The size may be
// UnknownSize.
func Read(r io.Reader, size int64) (*Pad, error) {
	buffered := bufio.NewReader(r)
	start, err := buffered.Peek(headerSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	var h fileHeader
	if _, err := binary.Decode(start, binary.LittleEndian, &h); err != nil || !h.plausible() {
		data, err := ReadEntries(buffered, size)
		if err != nil {
			return nil, err
		}
		return &Pad{Data: data}, nil
	}

	stated := 8 * int64(h.Lanes)
	if size != UnknownSize && size-headerSize != stated {
		return nil, wrongSize(stated, size-headerSize)
	}
	p := &Pad{Tip: h.Tip}
	if p.history, err = h.history(); err != nil {
		return nil, err
	}
	_, _ = buffered.Discard(headerSize) // it has been peeked at
	if p.Data, err = ReadEntries(buffered, stated); err != nil {
		return nil, err
	}
	return p, nil
}

func (h fileHeader) history() ([]step, error) {
	steps := slices.DeleteFunc(h.History[:], func(s step) bool { return s.Before.Height == 0 })
	left := h.Lanes
	for _, s := range steps {
		if s.Lanes >= left || s.Lanes%(ir.EntryBytes/8) != 0 {
			return nil, errors.New("its header is damaged: the latest blocks do not fit the entries")
		}
		left -= s.Lanes
	}
	return steps, nil
}

func wrongSize(stated, got int64) error {
	if got < stated {
		return fmt.Errorf("it is cut short: it has %d of its %d bytes of entries", got, stated)
	}
	return fmt.Errorf("it goes on after its %d bytes of entries", stated)
}

// ReadEntries takes bare entries to the end of the stream. It needs the dataset's memory, or twice that if the size is
// unknown.
func ReadEntries(r io.Reader, size int64) (*ir.Dataset, error) {
	if size > maxBytes {
		return nil, errTooLarge
	}
	words := ir.NewDatasetWords(int(max(size, 0) / ir.EntryBytes))
	var full [][]uint32 // before words, if the size is unknown; growing one slice would take more, and far longer
	chunk, got := make([]byte, 64<<10), int64(0)
	for ended := false; !ended; {
		n, err := fill(r, chunk)
		got, ended = got+int64(n), errors.Is(err, io.EOF)
		switch {
		case err != nil && !ended:
			return nil, err
		case size != UnknownSize && (got > size || ended && got < size):
			return nil, wrongSize(size, got)
		case got > maxBytes:
			return nil, errTooLarge
		case got == 0 || got%ir.EntryBytes != 0:
			return nil, fmt.Errorf("it is no scratchpad: %d bytes are not one or more entries of %d", got, ir.EntryBytes)
		}
		if len(words)+n/4 > cap(words) {
			full, words = append(full, words), make([]uint32, 0, n/4)
		}
		words = ir.AppendEntries(words, chunk[:n])
	}
	if full != nil {
		words = slices.Concat(append(full, words)...)
	}
	return ir.DatasetIn(words), nil
}

// fill is io.ReadFull, but keeps the stream's end apart from its io.ErrUnexpectedEOF, which is a broken download.
func fill(r io.Reader, chunk []byte) (n int, err error) {
	for n < len(chunk) && err == nil {
		var more int
		more, err = r.Read(chunk[n:])
		n += more
	}
	return n, err
}
