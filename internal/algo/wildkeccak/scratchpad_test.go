package wildkeccak

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/binary"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"adit/internal/compiler/ir"
)

// ccminer 2.3.1 wrote these two files: the first after it had applied testChain's addenda to testChain's start, and the second
// after it had undone as many as it could.
var (
	//go:embed testdata/block112.bin
	block112 []byte
	//go:embed testdata/block102.bin
	block102 []byte
)

func id(height uint64) [32]byte { return [32]byte(bytes.Repeat([]byte{byte(height)}, 32)) }

// testChain is five entries at block 100, and the addenda of blocks 101 to 112. Entry i is the SHA-256 of i.
func testChain(t *testing.T) (start *Pad, addenda []Addendum) {
	var next uint32
	take := func(entries uint64) (taken []byte) {
		for range entries {
			entry := sha256.Sum256(binary.LittleEndian.AppendUint32(nil, next))
			taken, next = append(taken, entry[:]...), next+1
		}
		return taken
	}
	start = read(t, take(5))
	start.Tip = Block{id(100), 100}
	for height := uint64(101); height <= 112; height++ {
		addenda = append(addenda, Addendum{Block{id(height), height}, id(height - 1), take(1 + height%3)})
	}
	return start, addenda
}

func read(t *testing.T, file []byte) *Pad {
	t.Helper()
	p, err := Read(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func extend(t *testing.T, p *Pad, addenda ...Addendum) *Pad {
	t.Helper()
	p, err := p.Extend(addenda)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func expectFile(t *testing.T, got *Pad, file []byte) {
	t.Helper()
	data, err := ir.NewDataset(file[headerSize:])
	if want := read(t, file); err != nil || got.Tip != want.Tip || !slices.Equal(got.history, want.history) || !reflect.DeepEqual(got.Data, data) {
		t.Errorf("got %v with history %v, want %v with %v: %v", got, got.history, want, want.history, err)
	}
}

func TestAddendaApplyAndUndoAsInCcminer(t *testing.T) {
	start, addenda := testChain(t)
	before := slices.Clone(start.Data.Words)
	expectFile(t, extend(t, start, addenda...), block112)
	if !slices.Equal(start.Data.Words, before) {
		t.Error("the old pad has changed")
	}

	oneByOne := start
	for i := range addenda {
		oneByOne = extend(t, oneByOne, addenda[:i+1]...) // all but the last are repeats
	}
	expectFile(t, oneByOne, block112)
	if extend(t, oneByOne, addenda...) != oneByOne {
		t.Error("repeats alone made a new pad")
	}

	rewound, err := read(t, block112).Rewind()
	if err != nil {
		t.Fatal(err)
	}
	expectFile(t, rewound, block102)
	if got := rewound.String(); got != "9 entries (0.0 MiB) at block 102" {
		t.Errorf("it is %s", got)
	}
}

func TestAnotherBranchReplacesTheBlocksAboveItsParent(t *testing.T) {
	start, addenda := testChain(t)
	orphaned := extend(t, extend(t, start, addenda[:8]...),
		Addendum{Block{id(1), 109}, id(108), addenda[1].Entries}, Addendum{Block{id(2), 110}, id(1), addenda[0].Entries})
	expectFile(t, extend(t, orphaned, addenda[8:]...), block112)
}

func TestAddendaThatDoNotFitAreRefused(t *testing.T) {
	start, addenda := testChain(t)
	for want, run := range map[string][]Addendum{
		ErrDetached.Error():                         addenda[1:],
		"block 103 does not follow block 101":       {addenda[0], addenda[2]},
		"block 105 does not follow block 100":       {{Block{id(1), 105}, id(100), nil}},
		"addendum of 31 bytes is not whole entries": {{Block{id(101), 101}, id(100), make([]byte, 31)}},
	} {
		if _, err := start.Extend(run); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := read(t, block112[headerSize:]).Extend([]Addendum{{Block: Block{id(1), 1}}}); !errors.Is(err, ErrDetached) {
		t.Errorf("a pad of no known block: %v", err)
	}
}

func withLanes(at int, lanes uint64) []byte {
	file := slices.Clone(block112)
	binary.LittleEndian.PutUint64(file[at:], lanes)
	return file
}

func TestBadFilesAreRefused(t *testing.T) {
	const total, firstStep = headerSize - 8, 80
	for _, c := range []struct {
		file []byte
		want string
	}{
		{nil, "0 bytes are not one or more entries"},
		{[]byte("<html>Not found</html>"), "22 bytes are not"},
		{block112[:1024], "cut short: it has 496 of its 928 bytes"}, // a whole number of bare entries
		{append(slices.Clone(block112), make([]byte, 32)...), "goes on after its 928 bytes"},
		{withLanes(firstStep, 1<<63), "header is damaged"},
		{withLanes(firstStep, 3), "header is damaged"},
		{withLanes(firstStep, 44), "header is damaged"}, // undoing all would leave nothing
		{withLanes(total, 117)[:headerSize+1], "cut short"},
	} {
		for _, size := range []int64{int64(len(c.file)), UnknownSize} {
			if _, err := Read(iotest.HalfReader(bytes.NewReader(c.file)), size); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("size %d: got %v, want %s", size, err, c.want)
			}
		}
	}
}

func TestTooLargeAFileIsRefusedUnread(t *testing.T) {
	unread := iotest.ErrReader(errors.New("it was read"))
	for size, start := range map[int64][]byte{1 << 31: block112[headerSize:], UnknownSize: withLanes(headerSize-8, 1<<28)} {
		if _, err := Read(io.MultiReader(bytes.NewReader(start), unread), size); !errors.Is(err, errTooLarge) {
			t.Errorf("size %d: %v", size, err)
		}
	}
}

func TestABrokenDownloadIsNoShortFile(t *testing.T) {
	broken := io.MultiReader(bytes.NewReader(block112[headerSize:]), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := Read(broken, UnknownSize); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range [][]byte{block112, block102, block112[headerSize:], withLanes(80, 0), withLanes(32, 0)} {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		p, err := Read(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			return
		}
		if rest := len(file) - p.Data.Entries()*ir.EntryBytes; rest != 0 && rest != headerSize {
			t.Errorf("%d bytes gave %v", len(file), p)
		}
		if rewound, err := p.Rewind(); err != nil || rewound.Data.Entries() == 0 {
			t.Errorf("rewound to %v: %v", rewound, err)
		}
	})
}
